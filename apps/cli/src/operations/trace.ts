import type { AvisoClient, Schemas } from '@aviso/client';
import type { ClientOptions } from '../client/connection';
import { printList } from '../client/listing';

/** A delivery's status. Once it has arrived, a later failure is only a resend's. */
export function describeStatus({ status, reason, delivered_at }: Schemas['DeliveryView']): string {
  const text = reason ? `${status} (${reason})` : status;
  return delivered_at && status !== 'delivered' ? `delivered, resend ${text}` : text;
}

/** History that has left the ledger must not read as if nothing had been sent. */
const ARCHIVE_HINT = '`aviso evidence export` also reads the archive, by --subject or --delivery.';

function describeFate({ deliver, deliveries, unsent }: Schemas['TimelineEvent']): string {
  if (!deliver) return 'recorded without a webhook';
  if (!deliveries) return 'needs the scope webhooks:read';
  const fates = [
    ...deliveries.map((delivery) => `${delivery.endpoint_id} ${describeStatus(delivery)}`),
    ...(unsent?.map(({ endpoint_id, reason }) => `${endpoint_id} not sent (${reason})`) ?? [
      'others unknown',
    ]),
  ];
  return fates.join('; ') || 'not sent: no endpoint existed';
}

/** Lists what became of the events of whichever document, event or delivery has this id. */
export async function trace(client: AvisoClient, text: string, options: ClientOptions): Promise<void> {
  const [match] = (await client.request('GET /v1/search', { query: { q: text } })).data;
  if (!match)
    throw new Error(
      `No document, event or delivery has this id in this tenant and environment, unless it was purged or archived. ${ARCHIVE_HINT}`,
    );
  const { kind, id } = match;
  const delivery = kind === 'delivery' && (await client.request('GET /v1/deliveries/{id}', { path: { id } }));
  const query = kind === 'subject' ? { subject: id } : { event_id: delivery ? delivery.event_id : id };
  await printList((limit) => client.pages('GET /v1/timeline', { query: { ...query, limit } }), options, {
    whenEmpty: `Its events have been purged or archived. ${ARCHIVE_HINT}`,
    columns: {
      EVENT: (event) => event.id,
      OCCURRED: ({ occurred_at }) => occurred_at,
      TYPE: ({ type }) => type,
      OUTCOME: describeFate,
    },
    rareColumns: { ORIGIN: ({ origin_tenant_id }) => origin_tenant_id },
  });
}
