import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describeWith, startMinio } from '@aviso/harness/archive';
import { freePort } from '@aviso/testbed';
import { type ObjectStore, openObjectStore, StoreError } from '.';

const KEY = 'tenant_id=a%3Ab/month=2026-01/1.jsonl.gz';
const BYTES = randomBytes(300_000);

function keepsObjects(open: () => ObjectStore) {
  let store: ObjectStore;
  beforeEach(() => void (store = open()));
  afterEach(() => store.close());

  test('gives back what it was given, until that is removed', async () => {
    await store.put(KEY, BYTES);
    expect(BYTES.equals(await store.get(KEY, BYTES.length))).toBe(true);
    await expect(store.get(KEY, BYTES.length - 1)).rejects.toThrow('more than the 299999 bytes expected');

    await store.remove(KEY);
    await store.remove(KEY);
    await expect(store.get(KEY, BYTES.length)).rejects.toThrow(StoreError);
  });
}

describe('a folder', () => {
  let path: string;
  const open = () => openObjectStore({ kind: 'folder', path });
  beforeEach(() => void (path = mkdtempSync(join(tmpdir(), 'aviso-store-'))));
  afterEach(() => rmSync(path, { recursive: true }));

  keepsObjects(open);

  test('keeps its files from other users', async () => {
    await open().put(KEY, BYTES);
    expect(statSync(join(path, KEY)).mode & 0o007).toBe(0);
  });

  test('removes a write that was cut short, and the folders that are left empty', async () => {
    await open().put('tenant_id=other/1', BYTES);
    mkdirSync(dirname(join(path, KEY)), { recursive: true });
    writeFileSync(join(path, `${KEY}.part`), 'half');

    await open().remove(KEY);

    expect(readdirSync(path, { recursive: true })).toEqual(['tenant_id=other', 'tenant_id=other/1']);
  });
});

describeWith('minio')('a bucket', () => {
  let minio: Awaited<ReturnType<typeof startMinio>>;
  beforeAll(async () => void (minio = await startMinio()));
  afterAll(() => minio.stop());

  keepsObjects(() => openObjectStore(minio.location));

  test.each([
    [{ bucket: 'other' }, 'bucket does not exist'],
    [{ credentials: { accessKeyId: 'archivist', secretAccessKey: 'wrong' } }, 'signature'],
  ])('says why it refuses %j', async (mistake, cause) => {
    const store = openObjectStore({ ...minio.location, ...mistake });
    await expect(store.put(KEY, BYTES)).rejects.toThrow(cause);
    store.close();
  });
});

describe('a server that fails', () => {
  const cleanUps: (() => void)[] = [];
  afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

  function storeAt(port: number, timeLimitMs?: number) {
    const credentials = { accessKeyId: 'id', secretAccessKey: 'secret' };
    const endpoint = `http://127.0.0.1:${port}`;
    const store = openObjectStore(
      { kind: 'bucket', bucket: 'history', prefix: '', region: 'us-east-1', endpoint, credentials },
      timeLimitMs,
    );
    cleanUps.push(() => store.close());
    return store;
  }

  async function serve(answer: RequestListener) {
    const server = createServer(answer).listen(0, '127.0.0.1');
    await once(server, 'listening');
    cleanUps.push(() => server.close().closeAllConnections());
    return { server, port: (server.address() as AddressInfo).port };
  }

  test('by being down', async () => {
    await expect(storeAt(await freePort()).put(KEY, BYTES)).rejects.toThrow(/could not write .*ECONNREFUSED/);
  });

  test.each<[string, RequestListener]>([
    ['before its answer', () => undefined],
    [
      'in the middle of an object',
      (_, response) => response.writeHead(200, { 'content-length': 9 }).write('half'),
    ],
  ])('by hanging %s is given up on', async (_, answer) => {
    const { port } = await serve(answer);
    await expect(storeAt(port, 300).get(KEY, 9)).rejects.toThrow('it took more than 0.3 s');
  });

  test('does not keep a service from stopping', async () => {
    const { server, port } = await serve(() => undefined);
    const store = storeAt(port);
    const writing = store.put(KEY, BYTES);
    await once(server, 'request');

    store.close();

    await expect(writing).rejects.toThrow('the service is stopping');
    await expect(store.remove(KEY)).rejects.toThrow('the service is stopping');
  });
});
