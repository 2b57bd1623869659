import { type Actor, auditInRealm } from '@aviso/access';
import { newId, Refusal, type Wake } from '@aviso/contracts';
import { statusOfEndpoint, TEST_EVENT_TYPE } from '@aviso/endpoints';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import { ledgerPort } from '@aviso/ledger-port';
import { Waker } from '@aviso/wakes';
import { Injectable } from '@nestjs/common';
import type { TestEventView } from './responses';
import { EndpointStream } from './stream/endpoint-stream';

export const TEST_EVENT_DATA = Buffer.from(
  JSON.stringify({ message: 'This is a test event. Your endpoint can ignore it.' }),
);

/** A test goes through the ledger and the dispatchers like any event, but to one endpoint, whatever its patterns. */
@Injectable()
export class TestEvents {
  constructor(
    private readonly idempotency: Idempotency,
    private readonly waker: Waker,
  ) {}

  async send(actor: Actor, endpointId: string, keyed?: KeyedRequest): Promise<TestEventView> {
    let wakes: Wake[] = [];
    const answer = await this.idempotency.once(keyed, actor, async (unit) => {
      const { endpoint } = await EndpointStream.open(unit, actor, endpointId);
      if (statusOfEndpoint(endpoint) === 'disabled') {
        throw new Refusal('conflict', 'endpoint_disabled', 'The endpoint is disabled. Enable it first.');
      }
      const id = newId('evt');
      wakes = await ledgerPort.addTestEvent(
        unit,
        { ...actor, endpointId },
        { id, type: TEST_EVENT_TYPE, data: TEST_EVENT_DATA },
      );
      await auditInRealm(unit, actor, {
        action: 'endpoint.tested',
        target: endpointId,
        details: { event_id: id },
      });
      return { answer: { id }, resourceId: endpointId };
    });
    this.waker.wake(wakes);
    return answer;
  }
}
