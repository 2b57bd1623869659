import { randomBytes } from 'node:crypto';
import { type Session, type Transaction, unprepared } from '@aviso/postgres';
import { decrypt, encrypt } from './cipher';

/** How often each process looks for a new data key. */
export const REFRESH_MS = 10_000;
/** A new data key seals nothing for this long. By then every process has read it, and can open what it seals. */
export const NEW_KEY_DELAY_SECONDS = 60;

export interface DataKeys {
  readonly byId: ReadonlyMap<number, Buffer>;
  readonly currentId: number;
}

/** The operator's key, and then those that it replaces. */
export type OperatorKeys = readonly [Buffer, ...Buffer[]];

const ADD_FIRST = unprepared('INSERT INTO vault.data_keys VALUES (1, $1, now()) ON CONFLICT DO NOTHING');
const READ = unprepared<{ id: number; wrapped: Buffer; isInUse: boolean }>(
  'SELECT id, wrapped, id = 1 OR used_from <= now() AS "isInUse" FROM vault.data_keys',
);
const LOCK = unprepared('LOCK TABLE vault.data_keys IN EXCLUSIVE MODE');
const WRITE = unprepared(
  `INSERT INTO vault.data_keys VALUES ($1, $2, now() + interval '${NEW_KEY_DELAY_SECONDS} s')
   ON CONFLICT (id) DO UPDATE SET wrapped = excluded.wrapped`,
);

export async function addFirstDataKey(session: Session, [operatorKey]: OperatorKeys): Promise<void> {
  await session.run(ADD_FIRST, [encrypt(operatorKey, randomBytes(32))]);
}

export async function readDataKeys(session: Session, operatorKeys: OperatorKeys): Promise<DataKeys> {
  const rows = await session.run(READ);
  return {
    byId: new Map(rows.map(({ id, wrapped }) => [id, unwrap(wrapped, operatorKeys)])),
    currentId: Math.max(...rows.filter(({ isInUse }) => isInUse).map(({ id }) => id)),
  };
}

/**
 * Wraps every data key with the operator's present key, so that the previous ones are no longer needed. It also adds a
 * data key for new secrets, because whoever had a previous key may have unwrapped the existing ones.
 */
export async function rotateDataKeys(transaction: Transaction, operatorKeys: OperatorKeys): Promise<void> {
  await transaction.run(LOCK);
  const { byId } = await readDataKeys(transaction, operatorKeys);
  const added = [Math.max(0, ...byId.keys()) + 1, randomBytes(32)] as const;
  for (const [id, key] of [...byId, added]) await transaction.run(WRITE, [id, encrypt(operatorKeys[0], key)]);
}

function unwrap(wrapped: Buffer, [operatorKey, ...others]: readonly Buffer[]): Buffer {
  if (!operatorKey) {
    throw new Error(
      "AVISO_ENCRYPTION_KEY is not the key that this database's secrets were stored with. If you are changing it, give the old one in AVISO_PREVIOUS_ENCRYPTION_KEYS.",
    );
  }
  try {
    return decrypt(operatorKey, wrapped);
  } catch {
    return unwrap(wrapped, others);
  }
}
