import { type Actor, may } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { Database, type Session } from '@aviso/database';
import { readDestination } from '@aviso/directory';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import {
  type Delivery,
  findDelivery,
  findFeed,
  listDeliveries,
  readAttempts,
  readEventData,
  type RecordedAttempt,
  resend,
  toDeliveryUuid,
  type Wake,
  Waker,
} from '@aviso/ledger';
import { RawJson } from '@aviso/raw-json';
import { type Page, pageSize, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { type DeliveriesQuery, toFilter } from './deliveries.query';

export interface DeliveryDetail extends Delivery {
  readonly attempts: (Omit<RecordedAttempt, 'response_excerpt'> & { response_excerpt: string | null })[];
  /** Only for a caller with `events:read`. */
  readonly data?: RawJson;
}

@Injectable()
export class Deliveries {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly waker: Waker,
  ) {}

  async list(actor: Actor, query: DeliveriesQuery): Promise<Page<Delivery>> {
    const size = pageSize(query);
    return toPage(
      await listDeliveries(this.database, actor, toFilter(query), size + 1),
      size,
      ({ id }) => id,
    );
  }

  async read(actor: Actor, id: string): Promise<DeliveryDetail> {
    const delivery = await this.find(actor, id);
    const attempts = await readAttempts(this.database, delivery);
    const data =
      may(actor.caller, 'events:read') && (await readEventData(this.database, actor, delivery.event_id));
    return {
      ...delivery,
      attempts: attempts.map((attempt) => ({ ...attempt, response_excerpt: excerptOf(attempt) })),
      data: data ? new RawJson(data) : undefined,
    };
  }

  async resend(
    actor: Actor,
    id: string,
    request?: KeyedRequest,
  ): Promise<Pick<Delivery, 'id' | 'event_id' | 'status'>> {
    const { event_id, endpoint_id } = await this.find(actor, id);
    let wakes: Wake[] = [];
    const answer = await this.idempotency.once(request, actor, async (unit) => {
      await demandEnabled(unit, actor, endpoint_id);
      const feed = await findFeed(unit, actor);
      if (feed) wakes = await resend(unit, feed, [toDeliveryUuid(id) as string]);
      if (wakes.length === 0) throw Refusal.notFound('delivery');
      return { answer: { id, event_id, status: 'pending' as const }, resourceId: endpoint_id };
    });
    this.waker.wake(wakes);
    return answer;
  }

  private async find(actor: Actor, id: string): Promise<Delivery> {
    const delivery = await findDelivery(this.database, actor, id);
    if (!delivery) throw Refusal.notFound('delivery');
    return delivery;
  }
}

async function demandEnabled(session: Session, actor: Actor, endpointId: string): Promise<void> {
  const endpoint = await readDestination(session, actor, endpointId);
  if (!endpoint) throw new Refusal('conflict', 'endpoint_deleted', 'The endpoint has been deleted.');
  if (!endpoint.enabled)
    throw new Refusal('conflict', 'endpoint_disabled', 'The endpoint is disabled. Enable it first.');
}

/** Streaming mode leaves out a character that the excerpt's limit cut in two. */
function excerptOf({ status_code, response_excerpt }: RecordedAttempt): string | null {
  return status_code === null ? null : new TextDecoder().decode(response_excerpt, { stream: true });
}
