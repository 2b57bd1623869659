import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { BucketLocation } from '@aviso/settings';
import { eventually, freePort } from '@aviso/testbed';
import { folderWith, runServer } from './queues/programs';

export { describeWith } from './queues/programs';

/** MinIO, a real S3 server, on loopback and with one bucket. It checks each request's signature. */
export async function startMinio() {
  const folder = await mkdtemp(join(tmpdir(), 'aviso-minio-'));
  const address = `127.0.0.1:${await freePort()}`;
  const location: BucketLocation = {
    kind: 'bucket',
    bucket: 'history',
    prefix: 'aviso/',
    endpoint: `http://${address}`,
    region: 'us-east-1',
    credentials: { accessKeyId: 'archivist', secretAccessKey: 'a-secret-for-tests' },
  };
  // MinIO takes each folder of its data for a bucket.
  await mkdir(join(folder, 'data', location.bucket), { recursive: true });
  const server = await runServer(
    [join(folderWith('minio'), 'minio'), 'server', '--address', address, join(folder, 'data')],
    {
      HOME: folder,
      MINIO_ROOT_USER: location.credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: location.credentials.secretAccessKey,
      MINIO_BROWSER: 'off',
      MINIO_UPDATE: 'off',
    },
    'API:',
  );
  await eventually(async () =>
    expect((await fetch(`${location.endpoint}/minio/health/cluster`)).ok).toBe(true),
  );

  return {
    location,
    /** The variables that give a service this archive. */
    env: {
      AVISO_ARCHIVE_URL: `s3://${location.bucket}/${location.prefix}`,
      AWS_ENDPOINT_URL_S3: location.endpoint,
      AWS_ACCESS_KEY_ID: location.credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: location.credentials.secretAccessKey,
    },
    async stop() {
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** The rows that DuckDB's command line gives for a query, run in this folder. It downloads no extension. */
export async function askDuckDb(sql: string, cwd: string) {
  const flags = ['-init', '/dev/null', '-json', '-c', `SET autoinstall_known_extensions = false; ${sql}`];
  const { stdout } = await promisify(execFile)(join(folderWith('duckdb'), 'duckdb'), flags, { cwd });
  return JSON.parse(stdout);
}
