import { isDeepStrictEqual } from 'node:util';
import { audit, type Caller, hashKey, TENANT_SCOPES } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { newId, parseTimeMs, Refusal } from '@aviso/contracts';
import { readCreationTime } from '@aviso/endpoints';
import { statement, type UnitOfWork } from '@aviso/postgres';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { keyDeed } from '../keys/key-deed';
import { KeyRow } from '../keys/key.entity';
import { materialOf } from '../keys/keys';
import { combinationFaults } from '../keys/requests';
import { type Merge, pick } from './merge';
import type { Row } from './row';
import type { ImportedKey } from './shapes';
import type { TenantImport } from './tenant-import';

/** The column of each field that an import may change. */
const COLUMN_OF = {
  name: 'name',
  scopes: 'scopes',
  created_at: 'created_at',
  expires_at: 'valid_until',
} as const;

/** Either the hash or the id may have been taken by another tenant since the row was planned. */
const ADD_KEY = statement(
  'add-imported-key',
  `INSERT INTO subscriptions.keys (id, key_sha256, tenant_id, environment, name, scopes, created_at, valid_until)
   VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING id`,
);

/** Plans the rows of keys. A key is known by its hash, so a file may give it in the clear one day and hashed the next. */
@Injectable()
export class KeyPlanner {
  constructor(
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  plan(within: TenantImport, row: Row<ImportedKey>): void {
    const { fields } = row;
    const { tenant_id = null, environment = null } = fields;
    // A key with no tenant has no default, so that a forgotten tenant_id cannot let a customer publish for everybody.
    const scopes = fields.scopes ?? (tenant_id || row.hasFault('tenant_id') ? [...TENANT_SCOPES] : undefined);
    if (!scopes) row.addFault('tenant_id', 'is required, unless scopes is events:publish');
    else
      for (const { field, message } of combinationFaults({ ...fields, scopes })) row.addFault(field, message);
    const keyField = fields.key_sha256 || row.hasFault('key_sha256') ? 'key_sha256' : 'key';
    if (!fields[keyField]) return row.addFault(keyField, 'is required, unless key_sha256 is given');

    const { key_sha256 } = materialOf(fields);
    const merge = within.merge(row, `key ${key_sha256}`, keyField);
    const known = within.existing.keys.filter((key) => key.key_sha256 === key_sha256 || key.id === fields.id);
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
  if (wanted.id && wanted.id !== stored.id) row.warnings.add(`id cannot be changed, and stays ${stored.id}`);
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
  const { id, key_sha256, tenant_id, environment, name, scopes, created_at, valid_until } = key;
  const added = await unit.run(ADD_KEY, [
    id,
    key_sha256,
    tenant_id,
    environment,
    name,
    scopes,
    created_at,
    valid_until,
  ]);
  if (added.length === 0) throw Refusal.invalid([{ field, message: 'is already in use' }]);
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
