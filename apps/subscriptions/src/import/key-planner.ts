import { isDeepStrictEqual } from 'node:util';
import { audit, type Caller, hashKey, type Scope, SCOPES } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { newId, parseTimeMs, Refusal } from '@aviso/contracts';
import { readCreationTime } from '@aviso/endpoints';
import { statement, type UnitOfWork } from '@aviso/postgres';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { keyDeed } from '../keys/key-deed';
import { KeyRow } from '../keys/key.entity';
import { insertUnlessKnown, materialOf } from '../keys/keys';
import { combinationFaults } from '../keys/requests';
import { type Merge, pick } from './merge';
import type { Row } from './row';
import type { ImportedKey } from './shapes';
import type { TenantImport } from './tenant-import';

const TENANT_SCOPES: Scope[] = SCOPES.filter((scope) => scope !== 'events:publish');

/** The column of each field that an import may change. */
const COLUMN_OF = {
  name: 'name',
  scopes: 'scopes',
  created_at: 'created_at',
  expires_at: 'valid_until',
} as const;

const READ_KEYS = statement<KeyRow>(
  'read-keys-to-import',
  `SELECT id, key_sha256, tenant_id, environment, scopes, created_at, name, role, valid_until, maker_id
   FROM subscriptions.keys WHERE key_sha256 = $1 OR id = $2`,
);

/** Plans the rows of keys. A key is known by its hash, so a file may give it in the clear one day and hashed the next. */
@Injectable()
export class KeyPlanner {
  constructor(
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  async plan(within: TenantImport, row: Row<ImportedKey>): Promise<void> {
    const { fields } = row;
    const { tenant_id = null, environment = null } = fields;
    // A key with no tenant has no default, so that a forgotten tenant_id cannot let a customer publish for everybody.
    const scopes = fields.scopes ?? (tenant_id || row.hasFault('tenant_id') ? TENANT_SCOPES : undefined);
    if (!scopes) row.addFault('tenant_id', 'is required, unless scopes is events:publish');
    else
      for (const { field, message } of combinationFaults({ ...fields, scopes })) row.addFault(field, message);
    const keyField = fields.key_sha256 || row.hasFault('key_sha256') ? 'key_sha256' : 'key';
    if (!fields[keyField]) return row.addFault(keyField, 'is required, unless key_sha256 is given');

    const { key_sha256 } = materialOf(fields);
    const merge = within.merge(row, `key ${key_sha256}`, keyField);
    const known = await within.session.run(READ_KEYS, [key_sha256, fields.id]);
    const stored = known.find((key) => key.key_sha256 === key_sha256);
    const isAnothers =
      stored &&
      (stored.tenant_id !== tenant_id ||
        stored.environment !== environment ||
        stored.role ||
        stored.maker_id);
    if (isAnothers || key_sha256 === hashKey(this.settings.adminKey))
      row.addFault(keyField, 'is already in use');

    const nowMs = this.clock.nowMs();
    const { created_at, expires_at } = fields;
    const key: KeyRow = {
      id: fields.id ?? newId('key'),
      key_sha256,
      tenant_id,
      environment,
      name: fields.name?.trim() || null,
      scopes: [...new Set(scopes)],
      created_at: (created_at && row.check(() => readCreationTime(created_at, nowMs))) || new Date(nowMs),
      valid_until: expires_at ? new Date(Number(parseTimeMs(expires_at))) : null,
    };
    if (stored) return planUpdate(within.caller, row, merge, stored, key);
    if (merge.wasImported && !within.overwrites) row.plan = { outcome: 'left_deleted' };
    else if (known.length > 0)
      row.addFault('id', 'belongs to another key. To replace that one, revoke it first');
    else row.plan = { outcome: 'created', write: (unit) => create(unit, within.caller, key, keyField) };
  }
}

function planUpdate(
  caller: Caller,
  row: Row<ImportedKey>,
  merge: Merge<ImportedKey>,
  stored: KeyRow,
  key: KeyRow,
): void {
  const { wanted } = merge;
  if (wanted.id && wanted.id !== stored.id) row.warnings.push(`id cannot be changed, and stays ${stored.id}`);
  const comparable = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);
  const differing = Object.entries(COLUMN_OF)
    .filter(([name]) => (name === 'created_at' ? wanted.created_at : name in wanted))
    .filter(([, column]) => !isDeepStrictEqual(comparable(key[column]), comparable(stored[column])))
    .map(([name]) => name);
  const settled = merge.settle(differing);
  const changes = pick(key, Object.values(pick(COLUMN_OF, settled.changed)));
  row.plan = {
    ...settled,
    write: settled.changed.length > 0 ? (unit) => update(unit, caller, stored, changes) : undefined,
  };
}

async function create(unit: UnitOfWork, caller: Caller, key: KeyRow, field: string): Promise<void> {
  if (!(await insertUnlessKnown(unit, key))) throw Refusal.invalid([{ field, message: 'is already in use' }]);
  await audit(unit, caller, keyDeed('key.created', key));
}

async function update(
  unit: UnitOfWork,
  caller: Caller,
  stored: KeyRow,
  changes: Partial<KeyRow>,
): Promise<void> {
  const { id, tenant_id } = stored;
  await unit.manager.update(KeyRow, { id }, changes);
  // The panel links that the key made must not keep more rights, or live longer, than it now does.
  if (tenant_id && ('scopes' in changes || 'valid_until' in changes))
    await unit.manager.delete(KeyRow, { tenant_id, maker_id: id });
  await audit(unit, caller, keyDeed('key.edited', { ...stored, ...changes }));
}
