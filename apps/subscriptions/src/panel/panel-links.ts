import { randomBytes } from 'node:crypto';
import {
  type Actor,
  adminProofOf,
  auditInRealm,
  type Caller,
  demand,
  hashKey,
  holdStaffStanding,
  type LinkMaker,
  may,
  type Permission,
  staffKeyOf,
  TENANT_SCOPES,
  VOUCHED_PREFIX,
} from '@aviso/access';
import { Clock } from '@aviso/clock';
import { localeNamed, newId, Refusal } from '@aviso/contracts';
import { Database } from '@aviso/postgres';
import { lockAccess } from '@aviso/directory';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import { mapPage, type PageQuery, pageSize, readCursor, toPage } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { type EntityManager, IsNull, MoreThan, Not } from 'typeorm';
import { linkDeed } from '../keys/key-deed';
import { KEY_ID, KeyRow } from '../keys/key.entity';
import { scopesOf } from '../keys/responses';
import { sweepExpired } from '../keys/sweep-expired';
import {
  type CreatePanelLink,
  DEFAULT_LINK_SECONDS,
  type ListedPanelLink,
  type PanelLinkPage,
  type PanelLinkView,
} from './shapes';

/**
 * A panel link signs its holder in to the panel. It holds a key of its own, which ends when it expires or when the key
 * that made it is revoked or replaced.
 */
@Injectable()
export class PanelLinks {
  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly clock: Clock,
  ) {}

  async create(
    actor: Actor,
    request: CreatePanelLink,
    origin: string,
    keyed?: KeyedRequest,
  ): Promise<PanelLinkView> {
    const { caller, tenantId: tenant_id, environment } = actor;
    const scopes = [...new Set(request.scopes ?? tenantRightsOf(caller))];
    for (const scope of scopes) demand(caller, scope);
    const created_at = new Date(this.clock.nowMs());
    const wantedMs = created_at.getTime() + (request.expires_in_seconds ?? DEFAULT_LINK_SECONDS) * 1000;
    // A link never outlives the credential that makes it. Otherwise a link could renew itself for ever.
    const expires_at = new Date(
      Math.min(wantedMs, expiryOf(caller) ?? Infinity, trustEndMs(caller, created_at)),
    );
    const { id: maker_id, name, role, staffKeyId: staff_key_id } = makerOf(caller);
    const holder = holderOf(caller, request);
    const token = `pl_${randomBytes(24).toString('hex')}`;

    await sweepExpired(this.database, created_at);
    return this.idempotency.once(keyed && ownedBy(caller, keyed), actor, async (unit) => {
      const { manager } = unit;
      const id = newId('key');
      const link: KeyRow = {
        id,
        key_sha256: hashKey(token),
        tenant_id,
        environment,
        scopes,
        created_at,
        expires_at,
        maker_id,
        name,
        role,
        staff_key_id,
        ...holder,
        admin_proof: maker_id === 'admin' ? adminProofOf(this.settings.adminKey, token) : null,
        root_id: await rootOf(manager, caller),
      };
      await manager.insert(KeyRow, link);
      await auditInRealm(unit, actor, linkDeed('panel_link.created', link));
      // Browsers do not send a URL's fragment, so the token reaches no server's log.
      const url = `${this.settings.panel.publicUrl ?? origin}/panel#token=${token}`;
      return {
        answer: { id, url, expires_at: expires_at.toISOString() },
        resourceId: maker_id,
        needs: scopes,
        reveals: { action: 'panel_link.revealed', target: id },
      };
    });
  }

  /** Lists the realm's links that have not expired, oldest first. */
  async page({ tenantId: tenant_id, environment }: Actor, query: PageQuery): Promise<PanelLinkPage> {
    const size = pageSize(query);
    const rows = await this.database.orm.manager.find(KeyRow, {
      where: {
        tenant_id,
        environment,
        id: MoreThan(readCursor(query, KEY_ID) ?? ''),
        expires_at: MoreThan(new Date(this.clock.nowMs())),
      },
      order: { id: 'ASC' },
      take: size + 1,
    });
    return mapPage(
      toPage(rows, size, (row) => row.id),
      presentLink,
    );
  }

  /** A link can make others, so the whole chain that it belongs to ends with it. */
  revoke(actor: Actor, id: string): Promise<void> {
    const realm = { tenant_id: actor.tenantId, environment: actor.environment };
    return this.database.unitOfWork(async (unit) => {
      await lockAccess(unit, actor.tenantId);
      await holdStaffStanding(unit, actor.caller);
      const link = await unit.manager.findOneBy(KeyRow, { ...realm, id, maker_id: Not(IsNull()) });
      if (!link) throw Refusal.notFound('panel link');
      const rootId = link.root_id ?? link.id;
      await unit.manager.delete(KeyRow, { ...realm, root_id: rootId });
      await unit.manager.delete(KeyRow, { ...realm, id: rootId });
      await auditInRealm(unit, actor, linkDeed('panel_link.revoked', link));
      await this.idempotency.forgetResource(unit, actor, link.maker_id as string);
    });
  }
}

/** All that the caller may do within one tenant. Support may operate endpoints, which no scope gives by itself. */
function tenantRightsOf(caller: Caller): Permission[] {
  const scopes = TENANT_SCOPES.filter((scope) => may(caller, scope));
  const onlyOperates = may(caller, 'webhooks:operate') && !may(caller, 'webhooks:write');
  return onlyOperates ? [...scopes, 'webhooks:operate'] : scopes;
}

function expiryOf(caller: Caller): number | undefined {
  return 'expiresAtMs' in caller ? caller.expiresAtMs : undefined;
}

/** Aviso is not told when the provider revokes one of its own keys, so a link that such a key makes is kept short. */
function trustEndMs(caller: Caller, madeAt: Date): number {
  return caller.id.startsWith(VOUCHED_PREFIX) ? madeAt.getTime() + DEFAULT_LINK_SECONDS * 1000 : Infinity;
}

/** A link that another link makes has the same maker, so it has the same limits and ends with the same key. */
function makerOf(caller: Caller): LinkMaker {
  if (caller.kind === 'tenant' && caller.link) return caller.link.maker;
  return {
    id: caller.id,
    name: caller.kind === 'admin' ? null : (caller.name ?? null),
    role: caller.kind === 'staff' ? caller.role : null,
    staffKeyId: staffKeyOf(caller),
  };
}

/** A link that another link makes is for the same user. Otherwise its holder could act under any name in the audit log. */
function holderOf(
  caller: Caller,
  request: CreatePanelLink,
): Pick<KeyRow, 'link_user' | 'locale' | 'return_url'> {
  const parent = caller.kind === 'tenant' ? caller.link : undefined;
  const user = request.user?.trim();
  if (parent && user && user !== parent.user)
    throw Refusal.invalid([{ field: 'user', message: 'cannot be changed by a panel link' }]);
  return {
    link_user: user ?? parent?.user,
    locale: request.locale ? localeNamed(request.locale) : parent?.locale,
    return_url: request.return_url ? new URL(request.return_url).href : parent?.returnUrl,
  };
}

function presentLink({ id, maker_id, link_user, scopes, created_at, expires_at }: KeyRow): ListedPanelLink {
  return {
    id,
    made_by: maker_id as string,
    user: link_user ?? null,
    scopes: scopesOf({ scopes }),
    created_at: created_at.toISOString(),
    expires_at: (expires_at as Date).toISOString(),
  };
}

/**
 * Makes an idempotency key the caller's own. The kept answer holds a credential, so another caller, or one whose own
 * credential expires sooner, must not get it by repeating the request.
 */
function ownedBy(caller: Caller, keyed: KeyedRequest): KeyedRequest {
  // All links of one maker have the same id as callers, so those of different users are told apart by the user.
  const user = caller.kind === 'tenant' ? caller.link?.user : undefined;
  const owner = [caller.id, expiryOf(caller), ...(user ? [user] : [])];
  return { ...keyed, route: `${keyed.route} ${JSON.stringify(owner)}` };
}

/** The first link of the caller's chain, if the caller came by a link. */
async function rootOf(manager: EntityManager, caller: Caller): Promise<string | null> {
  if (caller.kind !== 'tenant' || !('keySha256' in caller.credential)) return null;
  const own = await manager.findOneBy(KeyRow, { key_sha256: caller.credential.keySha256 });
  return own?.maker_id ? (own.root_id ?? own.id) : null;
}
