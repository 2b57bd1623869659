import { resolve } from 'node:path';
import { readArchiveLocation } from './archive-settings';

const read = (url: string, env = {}) => readArchiveLocation({ AVISO_ARCHIVE_URL: url, ...env });

test.each([
  ['file:///var/lib/aviso/archive', '/var/lib/aviso/archive'],
  ['file:///srv/archivo%20hist%C3%B3rico/', '/srv/archivo histórico'],
  [' /srv/archivo histórico ', '/srv/archivo histórico'],
  ['./archive', resolve('archive')],
])('%s is a folder', (url, path) => expect(read(url)).toEqual({ kind: 'folder', path }));

test.each([
  ['s3://history', ''],
  ['s3://history/', ''],
  ['S3://history/aviso//live/', 'aviso/live/'],
])('%s is a bucket', (url, prefix) => {
  expect(read(url)).toEqual({ kind: 'bucket', bucket: 'history', prefix, region: 'us-east-1' });
});

test("a bucket's server, region and keys come from the variables of Amazon's tools", () => {
  const env = {
    AWS_ENDPOINT_URL: 'https://any.test',
    AWS_ENDPOINT_URL_S3: 'https://minio.test:9000',
    AWS_DEFAULT_REGION: 'sa-east-1',
    AWS_ACCESS_KEY_ID: 'id',
    AWS_SECRET_ACCESS_KEY: 'secret\n',
  };
  expect(read('s3://history', env)).toMatchObject({
    endpoint: 'https://minio.test:9000',
    region: 'sa-east-1',
    credentials: { accessKeyId: 'id', secretAccessKey: 'secret' },
  });
  expect(() => read('s3://history', { AWS_ACCESS_KEY_ID: 'id' })).toThrow('AWS_SECRET_ACCESS_KEY is not set');
  expect(read('', { AWS_ACCESS_KEY_ID: 'id' })).toBeUndefined();
});

test.each([
  'history',
  'https://minio.test/history',
  's3://id:hunter2@history',
  's3://minio.test:9000/history',
  's3://history?endpoint=minio.test',
  'file://archive',
  'file:///a%2Fb',
])('%s is refused with what to write instead, and is not quoted', (url) => {
  expect(() => read(url)).toThrow(/AVISO_ARCHIVE_URL must be s3:.*AWS_SECRET_ACCESS_KEY\.$/);
});
