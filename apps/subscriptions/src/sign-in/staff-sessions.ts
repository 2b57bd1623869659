import { randomBytes } from 'node:crypto';
import { auditActorOf, type Caller, hashKey, holdStaffStanding } from '@aviso/access';
import { addAuditEntries, type AuditAction, type AuditActor } from '@aviso/audit-log';
import { Clock } from '@aviso/clock';
import { newId, Refusal, type StaffRole } from '@aviso/contracts';
import { lockStaffKey } from '@aviso/directory';
import { Database, type UnitOfWork } from '@aviso/postgres';
import { mapPage, type PageQuery, pageSize, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { type FindOptionsWhere, In, IsNull, MoreThan, Not } from 'typeorm';
import { KEY_ID, KeyRow } from '../keys/key.entity';
import { sweepExpired } from '../keys/sweep-expired';
import type { Logout } from './logout-token';
import type { Person } from './person';
import { noRole } from './refusals';
import type { SessionPage, SessionView } from './shapes';

const IS_SESSION = { person_id: Not(IsNull()) };
const ISSUER: AuditActor = { kind: 'system', id: 'issuer' };

/**
 * A session is a staff key that a sign-in makes, and that expires. Only its hash is stored. Removing its row ends it on
 * every replica at once, and the panel links that it made with it.
 */
@Injectable()
export class StaffSessions {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  /** Gives the session's token. Somebody with no role is refused, and the audit log shows that they came. */
  async start({ id: person_id, name, role, issuerSessionId }: Person, lifeMs: number): Promise<string> {
    const actor: AuditActor = { kind: 'staff', id: person_id, name, role };
    if (!role) {
      await addAuditEntries(this.database, [{ actor, action: 'session.refused' }]);
      throw noRole(name);
    }
    const id = newId('key');
    const token = `ss_${randomBytes(24).toString('hex')}`;
    const created_at = new Date(this.clock.nowMs());
    const expires_at = new Date(created_at.getTime() + lifeMs);
    const holder = { person_id, name, role, issuer_session_id: issuerSessionId };
    const row = { id, key_sha256: hashKey(token), scopes: [], ...holder, created_at, expires_at };

    await sweepExpired(this.database, created_at);
    await this.database.unitOfWork(async (unit) => {
      await unit.manager.insert(KeyRow, row);
      const details = { expires_at: expires_at.toISOString() };
      await addAuditEntries(unit, [{ actor, action: 'session.started', target: id, details }]);
    });
    return token;
  }

  /** Lists the sessions that have not ended, oldest first. */
  async page(query: PageQuery): Promise<SessionPage> {
    const size = pageSize(query);
    const rows = await this.database.orm.manager.find(KeyRow, {
      where: { ...this.running(), id: MoreThan(readCursor(query, KEY_ID) ?? '') },
      order: { id: 'ASC' },
      take: size + 1,
    });
    return mapPage(
      toPage(rows, size, (row) => row.id),
      presentSession,
    );
  }

  revoke(caller: Caller, id: string): Promise<void> {
    return this.database.unitOfWork(async (unit) => {
      await holdStaffStanding(unit, caller, [id]);
      const count = await this.end(unit, [id], auditActorOf(caller), 'session.revoked');
      if (count === 0) throw Refusal.notFound('session');
    });
  }

  /** Ends the caller's own session. A key is left as it is. */
  async signOut(caller: Caller): Promise<void> {
    if (caller.kind !== 'staff') return;
    await this.database.unitOfWork((unit) =>
      this.end(unit, [caller.keyId], auditActorOf(caller), 'session.ended'),
    );
  }

  endForIssuer(logout: Logout): Promise<void> {
    return this.database.unitOfWork(async (unit) => {
      const sessions = await unit.manager.findBy(KeyRow, { ...this.running(), ...logout });
      const ids = sessions.map(({ id }) => id);
      await this.end(unit, ids, ISSUER, 'session.revoked');
    });
  }

  private running(): FindOptionsWhere<KeyRow> {
    return { ...IS_SESSION, expires_at: MoreThan(new Date(this.clock.nowMs())) };
  }

  /** Waits for the changes that these sessions have under way, ends them, and gives how many were still running. */
  private async end(
    unit: UnitOfWork,
    ids: readonly string[],
    actor: AuditActor,
    action: AuditAction,
  ): Promise<number> {
    for (const id of ids.toSorted()) await lockStaffKey(unit, id);
    const { raw } = await unit.manager
      .createQueryBuilder()
      .delete()
      .from(KeyRow)
      .where({ ...this.running(), id: In(ids) })
      .returning(['id', 'name'])
      .execute();
    const ended = raw as Pick<KeyRow, 'id' | 'name'>[];
    await addAuditEntries(
      unit,
      ended.map(({ id, name }) => ({ actor, action, target: id, details: { name } })),
    );
    return ended.length;
  }
}

function presentSession({ id, person_id, name, role, created_at, expires_at }: KeyRow): SessionView {
  return {
    id,
    person_id: person_id as string,
    name: name as string,
    role: role as StaffRole,
    created_at: created_at.toISOString(),
    expires_at: (expires_at as Date).toISOString(),
  };
}
