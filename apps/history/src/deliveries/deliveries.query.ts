import { DELIVERY_ID, LIMITS, oneOfRule, textRule } from '@aviso/contracts';
import { DELIVERY_STATUSES, type DeliveryFilter, type DeliveryStatus } from '@aviso/ledger-history';
import { eventTypeFault } from '@aviso/patterns';
import { OptionalField, PageQuery, queryTimeMs, queryTimeRule, readCursor } from '@aviso/rest';

export class DeliveriesQuery extends PageQuery {
  @OptionalField(textRule(64))
  id?: string;

  @OptionalField(textRule(64))
  endpoint_id?: string;

  @OptionalField(textRule(68))
  event_id?: string;

  @OptionalField(textRule(LIMITS.subjectLength))
  subject?: string;

  @OptionalField(eventTypeFault, { description: 'An exact event type.' })
  type?: string;

  @OptionalField(oneOfRule(DELIVERY_STATUSES), { enum: DELIVERY_STATUSES })
  status?: DeliveryStatus;

  @OptionalField(queryTimeRule, { format: 'date-time', description: 'Created at this time or later.' })
  since?: string;

  @OptionalField(queryTimeRule, { format: 'date-time', description: 'Created before this time.' })
  until?: string;
}

export function toFilter(query: DeliveriesQuery): DeliveryFilter {
  return {
    id: query.id,
    endpointId: query.endpoint_id,
    eventId: query.event_id,
    subject: query.subject,
    type: query.type,
    status: query.status,
    sinceMs: queryTimeMs(query.since),
    untilMs: queryTimeMs(query.until),
    beforeId: readCursor(query, DELIVERY_ID),
  };
}
