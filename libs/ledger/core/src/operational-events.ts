import { randomUUID } from 'node:crypto';
import { groupBy } from '@aviso/batching';
import { OPERATIONS_TENANT, type Realm } from '@aviso/contracts';
import { type Session, unprepared } from '@aviso/postgres';
import type { OutboxRecord } from '@aviso/outbox';
import { addMailNews, type News, type NewsKind } from './mail-news';
import { LEDGER_OUTBOX } from './schema/schema';

/** Something that the platform should know about a tenant's endpoint. */
export interface OperationalEvent extends Realm {
  readonly endpointId: string;
  readonly type:
    | 'aviso.endpoint.failing'
    | 'aviso.endpoint.recovered'
    | 'aviso.endpoint.disabled'
    | 'aviso.endpoint.certificate_expiring'
    | 'aviso.delivery.exhausted';
  readonly details: object;
}

/** The most events of one type about one endpoint in an hour. An outage would otherwise flood the platform. */
const MOST_PER_HOUR = 10;

const ADD_TO_COUNTS = unprepared<{ endpointId: string; type: string; count: number; now: Date }>(
  `INSERT INTO ledger.notice_counts AS known (hour, endpoint_id, type, count)
   SELECT date_trunc('hour', now(), 'UTC'), * FROM json_to_recordset($1) AS given ("endpointId" text, type text, count integer)
   ORDER BY 2, 3
   ON CONFLICT (hour, endpoint_id, type) DO UPDATE SET count = known.count + excluded.count
   RETURNING endpoint_id AS "endpointId", type, count, now()`,
);

const keyOf = ({ endpointId, type }: { endpointId: string; type: string }): string => `${endpointId}/${type}`;

/**
 * Publishes these as events of the operations tenant. They go through the outbox, and so commit with their cause. Events
 * about that tenant's own endpoints are dropped, or each failure to deliver one would cause another. The
 * tenants' contacts get the same news by mail, where it is counted and so needs no cap.
 */
export async function addOperationalEvents(
  session: Session,
  events: readonly OperationalEvent[],
): Promise<void> {
  const groups = groupBy(
    events.filter(({ tenantId }) => tenantId !== OPERATIONS_TENANT),
    keyOf,
  );
  if (groups.size === 0) return;
  await addMailNews(session, events.map(toNews));
  const added = [...groups.values()].map((group) => ({ ...group[0], count: group.length }));
  const totals = await session.run(ADD_TO_COUNTS, [JSON.stringify(added)]);
  const records = totals.flatMap((total) => {
    const group = groups.get(keyOf(total)) ?? [];
    const room = Math.max(0, MOST_PER_HOUR - (total.count - group.length));
    return group.slice(0, room).map((event) => toEventRecord(event, total.now));
  });
  await LEDGER_OUTBOX.add(session, records);
}

function toNews({ type, details, ...endpoint }: OperationalEvent): News {
  const kinds: Record<typeof type, NewsKind> = {
    'aviso.endpoint.failing': 'failing',
    'aviso.endpoint.recovered': 'recovered',
    'aviso.endpoint.disabled': 'disabled',
    'aviso.endpoint.certificate_expiring': (details as { option: NewsKind }).option,
    'aviso.delivery.exhausted': 'given_up',
  };
  return { ...endpoint, kind: kinds[type] };
}

function toEventRecord(
  { tenantId, environment, endpointId, type, details }: OperationalEvent,
  occurredAt: Date,
): OutboxRecord {
  return {
    topic: 'events',
    key: endpointId,
    value: {
      tenant_id: OPERATIONS_TENANT,
      environment,
      type,
      occurred_at: occurredAt,
      idempotency_key: randomUUID(),
      data: { tenant_id: tenantId, endpoint_id: endpointId, ...details },
    },
  };
}
