import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { Database } from '@aviso/postgres';
import { NEW_KEY_DELAY_SECONDS, rotateDataKeys } from './data-keys';
import { VAULT_SCHEMA } from './schema';
import { Vault } from './vault';

const ledger = useLedger({ clock: new ManualClock() });
const [OLD_KEY, NEW_KEY] = [Buffer.alloc(32, 1), Buffer.alloc(32, 2)];
const SECRET = 'contraseña 🧾';

const unlock = (...operatorKeys) => Vault.unlock(ledger.database, operatorKeys);

beforeAll(() => Database.migrate(ledger.server.url, [VAULT_SCHEMA]));
beforeEach(() => ledger.database.orm.query('TRUNCATE vault.data_keys'));

test('processes that start together open what the others seal, and no two sealings look alike', async () => {
  const [one, other] = await Promise.all([unlock(OLD_KEY), unlock(OLD_KEY)]);

  const sealed = one.seal(SECRET);

  expect(other.open(sealed)).toBe(SECRET);
  expect(one.seal(SECRET)).not.toBe(sealed);
  expect(Buffer.from(sealed.split('.')[1], 'base64url').includes(SECRET)).toBe(false);
});

test('a sealed value does not open if any byte of it has changed, or it names an unknown data key', async () => {
  const vault = await unlock(OLD_KEY);
  const [id, body] = vault.seal(SECRET).split('.');
  const bytes = Buffer.from(body, 'base64url');

  for (const place of bytes.keys()) {
    const altered = bytes.map((byte, at) => (at === place ? byte ^ 1 : byte));
    expect(() => vault.open(`${id}.${altered.toString('base64url')}`)).toThrow('authenticate');
  }
  expect(() => vault.open(`9.${body}`)).toThrow('no data key 9');
});

test('a new operator key needs the old one beside it until the data keys are rotated', async () => {
  const sealed = (await unlock(OLD_KEY)).seal(SECRET);
  await expect(unlock(NEW_KEY)).rejects.toThrow('AVISO_PREVIOUS_ENCRYPTION_KEYS');
  expect((await unlock(NEW_KEY, OLD_KEY)).open(sealed)).toBe(SECRET);

  await ledger.database.transaction((transaction) => rotateDataKeys(transaction, [NEW_KEY, OLD_KEY]));

  expect((await unlock(NEW_KEY)).open(sealed)).toBe(SECRET);
  await expect(unlock(OLD_KEY)).rejects.toThrow('is not the key');
});

test('a new data key seals nothing until every process has had time to read it', async () => {
  await unlock(OLD_KEY);
  await ledger.database.transaction((transaction) => rotateDataKeys(transaction, [OLD_KEY]));

  await ledger.advance(NEW_KEY_DELAY_SECONDS * 1000 - 1);
  const early = await unlock(OLD_KEY);
  await ledger.advance(1);
  const sealed = (await unlock(OLD_KEY)).seal(SECRET);

  expect([early.seal(SECRET)[0], sealed[0]]).toEqual(['1', '2']);
  expect(early.open(sealed)).toBe(SECRET);
});
