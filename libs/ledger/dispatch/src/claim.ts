import { randomUUID } from 'node:crypto';
import type { Environment } from '@aviso/contracts';
import { type EndpointForSending, type SendingRow, toEndpointForSending } from '@aviso/directory';
import type { Session } from '@aviso/postgres';
import { CLAIM } from './claim.sql';

/** The most attempts, and the most payload bytes, that one lane may claim now. */
export interface Grant {
  readonly endpointId: string;
  readonly slots: number;
  readonly bytes: number;
  /**
   * Deliveries that were due before this time are not looked for. A snapshot that is held open, as by `pg_dump`, keeps
   * the rows of finished deliveries in the queue, and a claim that started from the beginning would walk past them all.
   */
  readonly dueFromMs?: number;
}

/** A dispatcher's lease on a pending delivery. Its outcome is written only while the queue's row still has this token. */
export interface Claim {
  readonly token: string;
  readonly feedId: number;
  readonly deliveryUuid: string;
  readonly endpointId: string;
  /** The document key of the line that the delivery is in, or null if it is not ordered. */
  readonly line: string | null;
}

export interface ClaimedDelivery extends Claim {
  readonly attemptNumber: number;
  /** How many waits of the retry schedule it has had. A resend sets this back to 0. */
  readonly waitsUsed: number;
  /** Its place in its line, counted from 1, or null if it is not ordered. */
  readonly sequence: number | null;
  readonly eventId: string;
  readonly type: string;
  /** Null if the tenant has been deleted. */
  readonly tenantId: string | null;
  /** The tenant that published the event, if this one is its partner. */
  readonly originTenantId: string | null;
  readonly environment: Environment;
  readonly subject: string | null;
  readonly occurredAtMs: number;
  readonly acceptedAtMs: number;
  readonly traceparent: string | null;
  readonly data: Buffer;
}

/** What one lane's claim found. */
export interface ClaimResult {
  readonly endpointId: string;
  /** Null if the endpoint has been deleted. */
  readonly endpoint: EndpointForSending | null;
  readonly deliveries: ClaimedDelivery[];
  /** How soon the next unclaimed delivery is due: 0 or less if it is already, and null if not within `LOOKAHEAD_MS`. */
  readonly nextDueInMs: number | null;
  /** The size of that delivery's payload. */
  readonly nextBytes: number | null;
  /** The due time of the oldest delivery that the claim found, or the time of the claim if nothing was due. */
  readonly earliestMs: number;
}

type Summary = Omit<ClaimResult, 'endpoint' | 'deliveries'> & { readonly endpoint: SendingRow | null };

/** Claims what is due for each lane, up to its grant. Every grant gets a result, under its endpoint's id. */
export async function claim(session: Session, grants: readonly Grant[]): Promise<Map<string, ClaimResult>> {
  const results = new Map<string, ClaimResult>();
  const rows = await session.run(CLAIM, [JSON.stringify(grants), randomUUID()]);
  for (const row of rows) {
    const summary = row.summary as Summary | null;
    if (!summary) continue;
    const endpoint = summary.endpoint && toEndpointForSending(summary.endpoint);
    results.set(summary.endpointId, { ...summary, endpoint, deliveries: [] });
  }
  for (const row of rows) {
    const delivery = row.delivery as ClaimedDelivery | null;
    if (delivery)
      results.get(delivery.endpointId)?.deliveries.push(Object.assign(delivery, { data: row.data }));
  }
  return results;
}
