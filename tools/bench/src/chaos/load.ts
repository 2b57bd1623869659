import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@aviso/testbed';
import { atRate, insertRows, type Rate, type PublishedEvent, RestPublisher, type Rig } from '../rig';
import { tenantOf } from './customers';
import type { Accepted } from './accounts';

/** A bundle is some documents whose events are published side by side, by one channel. */
const DOCUMENTS_PER_BUNDLE = 10;
const EVENTS_PER_DOCUMENT = 5;
const EVENTS_PER_BUNDLE = DOCUMENTS_PER_BUNDLE * EVENTS_PER_DOCUMENT;
/**
 * The pause between a subject's events is about as long as a delivery takes, so that a new delivery joins its line just
 * as the line's head is settled.
 */
const BETWEEN_EVENTS_MS = 100;

const INVOICE = randomBytes(150_000).toString('base64');

const CHANNELS = ['single', 'batch', 'kafka', 'table', 'batch', 'kafka', 'table'] as const;
export type Channel = (typeof CHANNELS)[number];

type DocumentEvent = PublishedEvent & { readonly subject: string };

/** Plays the provider. It publishes events at a steady rate, and notes each one that it is told has been accepted. */
export class ChaosLoad {
  readonly accepted: Accepted[] = [];
  readonly countByChannel: Record<Channel, number> = { single: 0, batch: 0, kafka: 0, table: 0 };
  private readonly rest: RestPublisher;
  private writeRetries = 0;

  constructor(private readonly rig: Rig) {
    this.rest = new RestPublisher(rig);
  }

  get retries(): number {
    return this.rest.retries + this.writeRetries;
  }

  publish({ count, perSecond, signal }: Rate): Promise<void> {
    const bundles = {
      count: Math.ceil(count / EVENTS_PER_BUNDLE),
      perSecond: perSecond / EVENTS_PER_BUNDLE,
      signal,
    };
    return atRate(bundles, (bundle) => this.publishBundle(bundle, count));
  }

  private async publishBundle(bundle: number, eventCount: number): Promise<void> {
    const channel = CHANNELS[bundle % CHANNELS.length] as Channel;
    for (let place = 1; place <= EVENTS_PER_DOCUMENT; place++) {
      const firstSerial = bundle * EVENTS_PER_BUNDLE + (place - 1) * DOCUMENTS_PER_BUNDLE;
      if (firstSerial >= eventCount) return;
      const events = Array.from(
        { length: Math.min(DOCUMENTS_PER_BUNDLE, eventCount - firstSerial) },
        (_, index) => eventOf(bundle * DOCUMENTS_PER_BUNDLE + index, firstSerial + index),
      );
      const ids = await this.send(channel, events);
      events.forEach(({ tenant_id: tenantId, subject }, index) => {
        this.accepted.push({ eventId: String(ids[index]), tenantId, subject, place });
      });
      this.countByChannel[channel] += events.length;
      await sleep(BETWEEN_EVENTS_MS);
    }
  }

  private send(channel: Channel, events: readonly DocumentEvent[]): Promise<string[]> {
    if (channel === 'single') return Promise.all(events.map((event) => this.rest.publish(event)));
    return channel === 'batch' ? this.rest.publishBatch(events) : this.write(channel, events);
  }

  /** Neither Kafka nor a table answers with an id, so these events bring their own. */
  private async write(channel: 'kafka' | 'table', events: readonly DocumentEvent[]): Promise<string[]> {
    const named = events.map(({ idempotency_key, ...event }) => ({ ...event, id: `evt_${idempotency_key}` }));
    let tries = 0;
    const send = (): Promise<void> => {
      if (tries++ > 0) this.writeRetries += 1;
      if (channel === 'table') return insertRows(this.rig.billing, named);
      return this.rig.kafka.send(
        named.map((event) => ({ topic: 'events', key: event.subject, value: JSON.stringify(event) })),
      );
    };
    await eventually(send, { timeoutMs: 180_000, intervalMs: 500 });
    return named.map(({ id }) => id);
  }
}

function eventOf(document: number, serial: number): DocumentEvent {
  return {
    tenant_id: tenantOf(document),
    environment: 'live',
    type: 'invoice.updated',
    subject: `doc_${document}`,
    idempotency_key: `serial_${serial}`,
    data: { serial, xml: INVOICE.slice(0, sizeOf(serial)) },
  };
}

/** One event in 499 has 200 kB, one in 97 has 34 kB, one in 11 has 5 kB, and the rest have 0.5 kB. */
function sizeOf(serial: number): number {
  return serial % 499 === 0 ? 200_000 : serial % 97 === 0 ? 34_000 : serial % 11 === 0 ? 5_000 : 500;
}
