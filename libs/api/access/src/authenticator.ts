import { timingSafeEqual } from 'node:crypto';
import { Batcher } from '@aviso/batching';
import { Clock, SystemClock } from '@aviso/clock';
import { LIMITS, realmKey, Refusal } from '@aviso/contracts';
import { Database } from '@aviso/postgres';
import { type Erasure, type PublishedKey, readErasures, readKeys } from '@aviso/directory';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { adminProofOf, type Caller, hashKey, PANEL_PREFIX } from './caller';
import { AccessTokens, JWT } from './access-tokens';
import { VouchedKeys } from './introspection/vouched-keys';
import { demand, type Permission } from './permissions';
import { RequestAllowance } from './request-allowance';
import { demandIssuedAfter, unknownKey } from './standing';

const BATCH = { maxWeight: 5_000, capacity: 5_000 };

/** Decides who is calling and what they may do, for both REST and gRPC. */
@Injectable()
export class Authenticator {
  private readonly adminHash: Buffer;
  private readonly allowance: RequestAllowance;
  /** Batched rather than cached, so that a revoked key stops working at once on every replica. */
  private readonly keys: Batcher<string, PublishedKey | undefined>;
  private readonly erasures: Batcher<string, Erasure | undefined>;
  private readonly tokens: AccessTokens | undefined;
  private readonly vouched: VouchedKeys | undefined;

  constructor(
    private readonly settings: Settings,
    database: Database,
    clock: Clock,
  ) {
    this.allowance = new RequestAllowance(clock);
    // A token's times come from its issuer, which has nothing to do with PostgreSQL's clock.
    this.tokens = settings.oauth && new AccessTokens(settings.oauth, new SystemClock());
    this.vouched = settings.introspection && new VouchedKeys(settings.introspection, new SystemClock());
    this.adminHash = Buffer.from(hashKey(settings.adminKey));
    this.keys = new Batcher({
      ...BATCH,
      run: async (hashes) => {
        const found = await readKeys(database, [...new Set(hashes)]);
        const byHash = new Map(found.map((key) => [key.key_sha256, key]));
        return hashes.map((hash) => byHash.get(hash));
      },
    });
    this.erasures = new Batcher({
      ...BATCH,
      run: async (tenantIds) => {
        const found = await readErasures(database, [...new Set(tenantIds)]);
        return tenantIds.map((id) => found.find(({ tenantId }) => tenantId === id));
      },
    });
  }

  async admit(authorization: string | undefined, permission: Permission): Promise<Caller> {
    const caller = await this.identify(authorization);
    const bucket = bucketOf(caller);
    if (bucket && !this.allowance.take(bucket)) {
      const limit = `${LIMITS.requestsPerSecond} requests a second, in bursts of ${LIMITS.requestBurst}`;
      throw new Refusal('rate_limited', 'rate_limited', `A credential may make ${limit}.`);
    }
    demand(caller, permission);
    return caller;
  }

  private async identify(authorization = ''): Promise<Caller> {
    const token = /^Bearer\s+(\S.*)$/i.exec(authorization.trim())?.[1];
    if (!token)
      throw new Refusal('unauthenticated', 'unauthenticated', 'Send "Authorization: Bearer <key>".');

    const hash = hashKey(token);
    if (timingSafeEqual(Buffer.from(hash), this.adminHash)) return { kind: 'admin', id: 'admin' };

    const key = await this.keys.add(hash);
    // Stored keys are tried first, because a key that was imported from another system may look like a JWT.
    if (!key) return this.identifyElsewhere(token);
    if (key.admin_proof && key.admin_proof !== adminProofOf(this.settings.adminKey, token))
      throw unknownKey();
    return callerOf(key);
  }

  /** Identifies a credential that Aviso does not store: an access token, or one of the provider's own keys. */
  private async identifyElsewhere(token: string): Promise<Caller> {
    const authority = this.tokens && JWT.test(token) ? this.tokens : this.vouched;
    if (!authority) throw unknownKey();
    const caller = await authority.identify(token);
    demandIssuedAfter(await this.erasures.add(caller.realm.tenantId), caller.credential);
    return caller;
  }
}

/** Names the allowance that a caller's requests count against. The admin key and publishers have none. */
function bucketOf(caller: Caller): string | undefined {
  if (caller.kind === 'tenant') return `${realmKey(caller.realm)}/${caller.id}`;
  return caller.kind === 'staff' ? caller.id : undefined;
}

function callerOf(key: PublishedKey): Caller {
  const { id, name, role, tenant_id: tenantId, environment, scopes, maker_id } = key;
  const standing = { credential: { keySha256: key.key_sha256 }, expiresAtMs: key.expires_at?.getTime() };
  if (tenantId === null || environment === null) {
    return role
      ? { kind: 'staff', id: key.person_id ?? id, name, role, keyId: id, ...standing }
      : { kind: 'publisher', id, name, environment };
  }
  const tenant = { kind: 'tenant', realm: { tenantId, environment }, scopes, ...standing } as const;
  if (maker_id === null) return { ...tenant, id, name };
  const maker = { id: maker_id, name, role, staffKeyId: key.staff_key_id };
  const link = { id, user: key.link_user, locale: key.locale, returnUrl: key.return_url, maker };
  return { ...tenant, id: PANEL_PREFIX + maker_id, link };
}
