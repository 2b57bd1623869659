import { setTimeout as sleep } from 'node:timers/promises';
import { route } from '../client/api';
import { type ClientOptions, connect } from '../client/connection';
import { ExitCode } from '../failure';
import { type Delivery, showDelivery } from './deliveries';

const POLL_MS = 250;
/** Longer than any attempt may take. */
const PATIENCE_MS = 90_000;

export async function testEndpoint(endpointId: string, options: ClientOptions): Promise<void> {
  const api = await connect(options, 'tenant');
  const { id } = await api.json<{ id: string }>('POST', route`/v1/endpoints/${endpointId}/test`);
  const deadlineMs = Date.now() + PATIENCE_MS;

  while (Date.now() < deadlineMs) {
    await sleep(POLL_MS);
    const { data } = await api.json<{ data: Delivery[] }>('GET', '/v1/deliveries', {
      query: { event_id: id },
    });
    const [delivery] = data;
    // An attempt in flight is counted already, and has no next one yet.
    const isWaiting =
      delivery?.status === 'pending' && (delivery.attempt_count === 0 || delivery.next_attempt_at === null);
    if (!delivery || isWaiting) continue;
    await showDelivery(api, delivery.id, options);
    if (delivery.status !== 'delivered') process.exitCode = ExitCode.failure;
    return;
  }
  throw new Error(`The test event has had no attempt yet. Follow it with: aviso deliveries --event ${id}`);
}
