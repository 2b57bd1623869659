import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy } from '@aviso/batching';
import type { DeadLetterRecord } from '@aviso/contracts';
import { takeStock } from '@aviso/ledger-history';
import { type Api, bodyOf } from '@aviso/testbed';
import type { Rig } from '../rig';
import {
  type Arrival,
  type ChaosAttempt,
  deliveryKey,
  type ChaosEndpoint,
  type RecordedDelivery,
} from './accounts';

const POLL_MS = 500;
/**
 * Work that has not moved for this long is stuck. It is longer than a claim's lease, a rebalance and a sweep together.
 */
const STANDSTILL_MS = 60_000;

const COUNT_UNSEALED = 'SELECT count(*)::integer AS unsealed FROM ledger.unsealed';

interface ListedDelivery {
  readonly id: string;
  readonly event_id: string;
  readonly status: RecordedDelivery['status'];
}

interface ListedAttempt {
  readonly started_at: string;
  readonly duration_ms: number;
  readonly status_code: number | null;
  readonly error: string | null;
}

/** Waits until nothing is left to do, or until what is left has stopped changing. */
async function untilNothingLeft(measure: () => Promise<number[]>): Promise<void> {
  let last = { reading: '', sinceMs: 0 };
  for (;;) {
    const left = await measure();
    if (left.every((count) => count <= 0)) return;
    if (left.join() !== last.reading) last = { reading: left.join(), sinceMs: Date.now() };
    if (Date.now() - last.sinceMs > STANDSTILL_MS) return;
    await sleep(POLL_MS);
  }
}

export function drain(rig: Rig, acceptedCount: number): Promise<void> {
  return untilNothingLeft(async () => {
    const { events, pending, unrelayed } = await takeStock(rig.database);
    const [{ unsealed }] = await rig.database.orm.query(COUNT_UNSEALED);
    return [acceptedCount - events, pending, unrelayed, unsealed];
  });
}

/**
 * Reads every delivery through the API. Its attempts are read too if its receiver got no request, or got another after
 * it had answered with a 2xx.
 */
export async function readLedger(
  rig: Rig,
  endpoints: readonly ChaosEndpoint[],
  arrivals: readonly Arrival[],
): Promise<RecordedDelivery[]> {
  const arrivalsOf = groupBy(arrivals, deliveryKey);
  const ledger: RecordedDelivery[] = [];
  for (const { id: endpointId, tenantId } of endpoints) {
    const api = rig.tenant(tenantId);
    for await (const { id, event_id: eventId, status } of listDeliveries(api, endpointId)) {
      const own = arrivalsOf.get(deliveryKey({ eventId, endpointId }));
      const isInQuestion = !own || own.slice(0, -1).some(({ taken }) => taken);
      ledger.push({
        id,
        endpointId,
        eventId,
        status,
        attempts: isInQuestion ? await readAttempts(api, id) : [],
      });
    }
  }
  return ledger;
}

async function* listDeliveries(api: Api, endpointId: string): AsyncGenerator<ListedDelivery> {
  const query = new URLSearchParams({ endpoint_id: endpointId, limit: '250' });
  for (;;) {
    const page: { data: ListedDelivery[]; next_cursor: string | null } = bodyOf(
      await api.get(`/v1/deliveries?${query}`),
    );
    yield* page.data;
    if (page.next_cursor === null) return;
    query.set('cursor', page.next_cursor);
  }
}

async function readAttempts(api: Api, deliveryId: string): Promise<ChaosAttempt[]> {
  const { attempts }: { attempts: ListedAttempt[] } = bodyOf(await api.get(`/v1/deliveries/${deliveryId}`));
  return attempts.map(({ started_at, duration_ms, status_code, error }) => ({
    startedAtMs: Date.parse(started_at),
    durationMs: duration_ms,
    statusCode: status_code,
    error,
  }));
}

/** Reads the dead-letter topic until it has shown every failed delivery, or shows no more. */
export async function readDeadLetters(rig: Rig, ledger: readonly RecordedDelivery[]): Promise<Set<string>> {
  const failed = ledger.filter(({ status }) => status === 'failed');
  const ids = new Set<string>();
  const member = rig.kafka.join({
    group: 'chaos',
    topics: ['deliveries.dlt'],
    commit: 'periodically',
    assigned: () => undefined,
    handle: async ({ records }) => {
      for (const { value } of records) ids.add((JSON.parse(String(value)) as DeadLetterRecord).delivery_id);
      return undefined;
    },
  });
  await untilNothingLeft(async () => [failed.filter(({ id }) => !ids.has(id)).length]);
  await member.close();
  return ids;
}
