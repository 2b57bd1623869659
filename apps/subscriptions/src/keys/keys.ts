import { randomBytes } from 'node:crypto';
import { audit, type Caller, hashKey, holdStaffStanding } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { newId, parseTimeMs, Refusal } from '@aviso/contracts';
import { Database, type UnitOfWork } from '@aviso/postgres';
import { lockAccess } from '@aviso/directory';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import { mapPage, pageSize, readCursor, toPage } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { IsNull, MoreThan, Not } from 'typeorm';
import { keyDeed } from './key-deed';
import { KEY_ID, KeyRow } from './key.entity';
import { combinationFaults, type CreateKey, type KeyQuery } from './requests';
import { type CreatedKey, type KeyPage, type KeyView, presentKey } from './responses';

@Injectable()
export class Keys {
  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly clock: Clock,
  ) {}

  async create(caller: Caller, request: CreateKey, keyed?: KeyedRequest): Promise<CreatedKey> {
    const faults = combinationFaults(request);
    if (faults.length > 0) throw Refusal.invalid(faults);

    const { tenant_id = null, environment = null, role = null } = request;
    const { key, key_sha256 } = materialOf(request);
    const scopes = [...new Set(request.scopes)];
    const created_at = new Date(this.clock.nowMs());
    const name = request.name?.trim() || null;
    const valid_until = request.expires_at ? new Date(parseTimeMs(request.expires_at) as number) : null;
    const rights = { tenant_id, environment, scopes, role };
    const row = { id: newId('key'), key_sha256, name, ...rights, created_at, valid_until };

    return this.idempotency.once(keyed, { tenantId: tenant_id, environment }, async (unit) => {
      // An admin whose key is being revoked must not leave a new key behind.
      await holdStaffStanding(unit, caller);
      if (valid_until && valid_until <= created_at)
        throw Refusal.invalid([{ field: 'expires_at', message: 'must be in the future' }]);
      const isAdminKey = key_sha256 === hashKey(this.settings.adminKey);
      if (isAdminKey || !(await insertUnlessKnown(unit, row))) {
        const field = key === null ? 'key_sha256' : 'key';
        throw Refusal.ofFields('conflict', 'key_taken', [{ field, message: 'is already in use' }]);
      }
      await audit(unit, caller, keyDeed('key.created', row));
      const reveals = key === null ? undefined : ({ action: 'key.revealed', target: row.id } as const);
      return { answer: { ...presentKey(row), key }, resourceId: row.id, reveals };
    });
  }

  /** Lists keys by id, which is oldest first unless the id was imported, with those that have expired, and without panel links and sessions. */
  async page(query: KeyQuery): Promise<KeyPage> {
    const { tenant_id } = query;
    const size = pageSize(query);
    const rows = await this.database.orm.manager.find(KeyRow, {
      where: {
        id: MoreThan(readCursor(query, KEY_ID) ?? ''),
        maker_id: IsNull(),
        person_id: IsNull(),
        ...(query.staff && { role: Not(IsNull()) }),
        ...(tenant_id && { tenant_id }),
      },
      order: { id: 'ASC' },
      take: size + 1,
    });
    return mapPage(
      toPage(rows, size, (row) => row.id),
      presentKey,
    );
  }

  async get(id: string): Promise<KeyView> {
    const row = await this.database.orm.manager.findOneBy(KeyRow, { id });
    if (!row) throw Refusal.notFound('key');
    return presentKey(row);
  }

  /** Also revokes the panel links that the key made. Those of a staff key go by their foreign key. */
  revoke(caller: Caller, id: string): Promise<void> {
    return this.database.unitOfWork(async (unit) => {
      const row = await unit.manager.findOneBy(KeyRow, { id });
      if (!row) throw Refusal.notFound('key');
      if (row.tenant_id) await lockAccess(unit, row.tenant_id);
      await holdStaffStanding(unit, caller, row.role ? [id] : []);
      const { affected } = await unit.manager.delete(KeyRow, { id });
      // Of two requests that revoke a key at once, only the one that removed it has an entry.
      if (affected) await audit(unit, caller, keyDeed('key.revoked', row));
      if (row.tenant_id) await unit.manager.delete(KeyRow, { tenant_id: row.tenant_id, maker_id: id });
      await this.idempotency.forgetResource(
        unit,
        { tenantId: row.tenant_id, environment: row.environment },
        id,
      );
    });
  }
}

export function materialOf(request: CreateKey): { key: string | null; key_sha256: string } {
  if (request.key_sha256) return { key: null, key_sha256: request.key_sha256.trim().toLowerCase() };
  const kind = request.tenant_id ? request.environment : request.role ? 'staff' : 'publish';
  const key = request.key?.trim() ?? `sk_${kind}_${randomBytes(24).toString('hex')}`;
  return { key, key_sha256: hashKey(key) };
}

async function insertUnlessKnown({ manager }: UnitOfWork, row: KeyRow): Promise<boolean> {
  const { raw } = await manager
    .createQueryBuilder()
    .insert()
    .into(KeyRow)
    .values(row)
    .orIgnore()
    .returning('id')
    .execute();
  return (raw as unknown[]).length > 0;
}
