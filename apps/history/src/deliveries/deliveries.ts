import { type Actor, auditInRealm, isBarredByRole, may } from '@aviso/access';
import { Refusal, type Wake } from '@aviso/contracts';
import { readEndpointForSending } from '@aviso/directory';
import { type AttemptFacts, entryOf } from '@aviso/evidence';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import { findFeed, toDeliveryUuid } from '@aviso/ledger-core';
import {
  type Delivery,
  findDelivery,
  findEvent,
  listDeliveries,
  readAttempts,
  resend,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { RawJson } from '@aviso/raw-json';
import { pageSize, toPage } from '@aviso/rest';
import { Waker } from '@aviso/wakes';
import { Injectable } from '@nestjs/common';
import { demandEnabled } from '../demand-enabled';
import { type DeliveriesQuery, toFilter } from './deliveries.query';
import type { AttemptView, DeliveryDetail, DeliveryPage, ResendView } from './views';

@Injectable()
export class Deliveries {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly waker: Waker,
  ) {}

  async list(actor: Actor, query: DeliveriesQuery): Promise<DeliveryPage> {
    const size = pageSize(query);
    return toPage(
      await listDeliveries(this.database.planned, actor, toFilter(actor, query), size + 1),
      size,
      ({ id }) => id,
    );
  }

  async read(actor: Actor, id: string): Promise<DeliveryDetail> {
    const delivery = await this.find(actor, id);
    const feed = await findFeed(this.database, actor);
    if (!feed) throw Refusal.notFound('delivery');
    const attempts = await readAttempts(this.database, feed.id, delivery);
    const mayReadData = may(actor.caller, 'events:read');
    const event = mayReadData ? await findEvent(this.database, feed.id, delivery.event_id) : undefined;
    // A receiver often quotes the payload in its answer.
    const hidden = isBarredByRole(actor.caller, 'events:read') && { response_excerpt: null };
    const views = attempts.map((attempt) => ({ ...toAttemptView(attempt), ...hidden }));
    return { ...delivery, attempts: views, data: event && new RawJson(event.data) };
  }

  async resend(actor: Actor, id: string, request?: KeyedRequest): Promise<ResendView> {
    const { event_id, endpoint_id } = await this.find(actor, id);
    let wakes: Wake[] = [];
    const answer = await this.idempotency.once(request, actor, async (unit) => {
      demandEnabled(await readEndpointForSending(unit, actor, endpoint_id));
      const feed = await findFeed(unit, actor);
      if (feed) wakes = await resend(unit, feed, [toDeliveryUuid(id) as string]);
      if (wakes.length === 0) throw Refusal.notFound('delivery');
      await auditInRealm(unit, actor, {
        action: 'delivery.resent',
        target: id,
        details: { event_id, endpoint_id },
      });
      return { answer: { id, event_id, status: 'pending' as const }, resourceId: endpoint_id };
    });
    this.waker.wake(wakes);
    return answer;
  }

  private async find(actor: Actor, id: string): Promise<Delivery> {
    const delivery = await findDelivery(this.database.planned, actor, id);
    if (!delivery) throw Refusal.notFound('delivery');
    return delivery;
  }
}

/** It is cut from the attempt's entry, so that the API and a receipt cannot disagree. */
function toAttemptView(facts: AttemptFacts): AttemptView {
  const { version, delivery_id, event_id, type, subject, endpoint_id, profile, signature, ...shown } =
    entryOf(facts);
  return { ...shown, started_at: new Date(facts.startedAtMs) };
}
