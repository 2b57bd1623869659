import { randomBytes } from 'node:crypto';
import type { useLedger } from '@aviso/harness/ledger';
import { sha256 } from '@aviso/evidence';
import { findFeed, withPacking } from '@aviso/ledger-core';
import { claim, type Attempt, type ClaimedDelivery, type Fate, settle } from '@aviso/ledger-dispatch';
import { listDeliveries } from '@aviso/ledger-history';
import { accept, copyFor } from '@aviso/ledger-intake';
import { BUILT_IN_PROFILES, Profile } from '@aviso/profiles';
import { sealAll } from './seal-all';

export * from './seal-all';

export const DELIVERED: Fate = { status: 'delivered' };
export const FAILED: Fate = { status: 'failed', reason: 'exhausted' };
export const RETRY_IN_AN_HOUR: Fate = { status: 'pending', waitMs: 3_600_000 };

const STANDARD = new Profile(BUILT_IN_PROFILES[0]);
export const CONTEXT = {
  url: 'https://erp.test/hook',
  profileJson: STANDARD.json,
  templateJson: null,
  chat: null,
};

/** The attempt that a dispatcher would record, had it sent this delivery under the standard profile. */
export function attemptAt(delivery: ClaimedDelivery, fate: Fate): Attempt {
  const { attemptNumber, eventId, type, subject, originTenantId, acceptedAtMs } = delivery;
  const signature = 'v1,signature';
  const event = { ...delivery, id: eventId, data: delivery.readData() };
  const { body } = STANDARD.render({ event, attemptNumber, sentAtMs: acceptedAtMs, secrets: [] }, signature);
  return {
    number: attemptNumber,
    eventId,
    type,
    subject,
    originTenantId,
    context: CONTEXT,
    bodySha256: sha256(body),
    remoteAddress: '192.0.2.1',
    responseHeaders: {},
    startedAtMs: acceptedAtMs,
    durationMs: 50,
    statusCode: fate.status === 'delivered' ? 200 : 500,
    error: null,
    excerpt: Buffer.alloc(0),
    profile: 'standard',
    signature,
    epoch: 0,
  };
}

/** A new realm, whose history a test writes with the statements that intake and dispatch use. */
export class TestRealm {
  readonly tenantId = `tenant_${randomBytes(6).toString('hex')}`;
  readonly environment = 'live';

  constructor(private readonly ledger: ReturnType<typeof useLedger>) {}

  addEndpoint(columns = {}) {
    return this.ledger.addEndpoint({ tenant_id: this.tenantId, ...columns });
  }

  /** Replaces the tenant's settings. */
  async configure({ retention_days = null, archive_years = null, legal_hold = false }) {
    await this.ledger.database.orm.query(
      `INSERT INTO subscriptions.tenants (id, retention_days, archive_years, legal_hold) VALUES ($1, $2, $3, $4)
       ON CONFLICT (id) DO UPDATE SET retention_days = $2, archive_years = $3, legal_hold = $4`,
      [this.tenantId, retention_days, archive_years, legal_hold],
    );
  }

  async disable({ id }) {
    await this.ledger.database.orm.query(
      `UPDATE subscriptions.endpoints SET disabled_reason = 'manual' WHERE id = $1`,
      [id],
    );
  }

  /** Accepts the events together, each with a delivery for the endpoints in its `to`, and gives their ids. */
  async publish(...events): Promise<string[]> {
    const { tenantId, environment } = this;
    const submission = events.map(({ to = [], data = {}, ...fields }) => ({
      event: withPacking({
        tenantId,
        environment,
        kind: 'published',
        type: 'invoice.issued',
        data: Buffer.from(typeof data === 'string' ? data : JSON.stringify(data)),
        ...fields,
      }),
      endpoints: to,
      faults: [],
    }));
    const { verdicts } = await accept(this.ledger.database, [submission]);
    return verdicts[0].ids;
  }

  /** Accepts an event of a taxpayer, whose copy in this realm goes to the endpoints in `to`. Gives the original's id. */
  async publishFrom(tenantId: string, { to = [], data = {}, ...fields } = {}): Promise<string> {
    const own = { tenantId, environment: this.environment, kind: 'published', type: 'invoice.issued' };
    const event = withPacking({ ...own, data: Buffer.from(JSON.stringify(data)), ...fields });
    const copy = { event: copyFor(this.tenantId, event), endpoints: to };
    const { verdicts } = await accept(this.ledger.database, [[{ event, endpoints: [], faults: [], copy }]]);
    return verdicts[0].ids[0];
  }

  /** Gives up to `slots` of an endpoint's due deliveries one attempt each, with this fate. Gives those deliveries. */
  async attempt({ id }, fate: Fate, { slots = 10_000, ...fields } = {}) {
    const claimed = await claim(this.ledger.database, [{ endpointId: id, slots, bytes: 2 ** 30 }]);
    const { deliveries } = claimed.get(id);
    const outcomes = deliveries.map((delivery) => ({
      claim: delivery,
      fate,
      attempt: { ...attemptAt(delivery, fate), ...fields },
    }));
    if (outcomes.length > 0) await settle(this.ledger.database, outcomes);
    return deliveries;
  }

  /** Seals all that waits in this ledger, of any realm. */
  seal() {
    return sealAll(this.ledger.database);
  }

  feed() {
    return findFeed(this.ledger.database, this);
  }

  /** Newest first. */
  deliveries(filter = {}) {
    return listDeliveries(this.ledger.database.planned, this, filter, 10_000);
  }
}
