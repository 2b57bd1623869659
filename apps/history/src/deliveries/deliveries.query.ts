import { DELIVERY_ID, LIMITS, oneOfRule, type Realm, textRule } from '@aviso/contracts';
import { DELIVERY_STATUSES, type DeliveryFilter, type DeliveryStatus } from '@aviso/ledger-history';
import { eventTypeFault } from '@aviso/patterns';
import { OptionalField, PageQuery, queryTimeMs, queryTimeRule, readCursor } from '@aviso/rest';
import { OriginField, originFilter } from '../origins';

export class DeliveriesQuery extends PageQuery {
  @OptionalField(textRule(64))
  id?: string;

  @OptionalField(textRule(64))
  endpoint_id?: string;

  @OptionalField(textRule(68))
  event_id?: string;

  @OptionalField(textRule(LIMITS.subjectLength))
  subject?: string;

  @OriginField()
  origin_tenant_id?: string;

  @OptionalField(eventTypeFault, { description: 'An exact event type.' })
  type?: string;

  @OptionalField(oneOfRule(DELIVERY_STATUSES), { enum: DELIVERY_STATUSES })
  status?: DeliveryStatus;

  @OptionalField(queryTimeRule, { format: 'date-time', description: 'Created at this time or later.' })
  since?: string;

  @OptionalField(queryTimeRule, { format: 'date-time', description: 'Created before this time.' })
  until?: string;
}

export function toFilter(realm: Realm, query: DeliveriesQuery): DeliveryFilter {
  return {
    id: query.id,
    endpointId: query.endpoint_id,
    eventId: query.event_id,
    subject: query.subject,
    originTenantId: originFilter(realm, query.origin_tenant_id),
    type: query.type,
    status: query.status,
    sinceMs: queryTimeMs(query.since),
    untilMs: queryTimeMs(query.until),
    beforeId: readCursor(query, DELIVERY_ID),
  };
}
