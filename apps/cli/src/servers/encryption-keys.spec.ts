import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEncryptionKeys } from '@aviso/settings';
import { KeptKeys } from '../client/kept-keys';
import { findEncryptionKeys } from './encryption-keys';

const [KEPT, GIVEN] = [1, 2].map((byte) => Buffer.alloc(32, byte).toString('base64'));

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  new KeptKeys(folder).keep('encryption', KEPT);
});
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(folder, { recursive: true });
});

function findWith(variables) {
  jest.replaceProperty(process, 'env', { AVISO_DATA_DIR: folder, ...variables });
  return findEncryptionKeys();
}

it('takes the key of `aviso dev` unless one is given', () => {
  expect(findWith({})).toEqual(readEncryptionKeys({ AVISO_ENCRYPTION_KEY: KEPT }));
  expect(findWith({ AVISO_ENCRYPTION_KEY: GIVEN })).toEqual(
    readEncryptionKeys({ AVISO_ENCRYPTION_KEY: GIVEN }),
  );
});

it('never takes it for another database', () => {
  expect(() => findWith({ AVISO_DATABASE_URL: 'postgres://127.0.0.1/other' })).toThrow(
    'AVISO_ENCRYPTION_KEY is not set',
  );
});
