import { randomUUID } from 'node:crypto';
import type { Environment } from '@aviso/contracts';
import { type EndpointForSending, type SendingRow, toEndpointForSending } from '@aviso/directory';
import { unpackPayload } from '@aviso/ledger-core';
import type { Session } from '@aviso/postgres';
import { LRUCache } from 'lru-cache';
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
  /** The size of the event's payload. */
  readonly size: number;
  /**
   * Gives that payload. It is unpacked only now, so that a damaged one stops no other delivery, and only once for all the
   * deliveries of its event in one claim.
   */
  readonly readData: () => Buffer;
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

type Summary = Omit<ClaimResult, 'endpoint' | 'deliveries'>;

/**
 * Endpoints by their JSON. Every claim still reads its endpoints, so nothing here can be out of date. One that has not changed
 * is just not parsed again, and keeps its object, by which its attempts find what has been worked out for it before.
 */
const endpoints = new LRUCache<string, EndpointForSending>({
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (_endpoint, json) => json.length,
  memoMethod: (json) => toEndpointForSending(JSON.parse(json) as SendingRow),
});

/**
 * Claims what is due for each lane, up to its grant. Every grant gets a result, under its endpoint's id. An endpoint with a
 * rate limit gets one group of attempts, or as many as it may start in `leadMs` if that is more.
 */
export async function claim(
  session: Session,
  grants: readonly Grant[],
  leadMs = 0,
): Promise<Map<string, ClaimResult>> {
  const token = randomUUID();
  const rows = await session.run(CLAIM, [JSON.stringify(grants), token, Math.round(leadMs)]);
  const results = new Map<string, ClaimResult>();
  for (const row of rows) {
    const summary = row.summary as Summary | null;
    if (!summary) continue;
    const endpoint = row.endpoint === null ? null : endpoints.memo(row.endpoint);
    results.set(summary.endpointId, Object.assign(summary, { endpoint, deliveries: [] }));
  }
  const payloads = new Map<string, () => Buffer>();
  for (const row of rows) {
    const delivery = row.delivery as ClaimedDelivery | null;
    if (!delivery) continue;
    const key = `${delivery.feedId} ${delivery.eventId}`;
    if (row.data) payloads.set(key, unpackingOnce(row.data));
    const readData = payloads.get(key) ?? missingPayload;
    results.get(delivery.endpointId)?.deliveries.push(Object.assign(delivery, { token, readData }));
  }
  return results;
}

function missingPayload(): never {
  throw new Error('A row of ledger.events has no payload.');
}

function unpackingOnce(stored: Buffer): () => Buffer {
  let data: Buffer | undefined;
  return () => (data ??= unpackPayload(stored));
}
