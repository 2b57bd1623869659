import { setTimeout as sleep } from 'node:timers/promises';
import { Clock } from '@aviso/clock';
import {
  BACKGROUND_WORK,
  type Backlog,
  ENDPOINT_STATES,
  type MailBacklog,
  measureBacklog,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';

/**
 * A reading is reused for this long. `/metrics` needs no key, so anybody could otherwise have the queue scanned at
 * will.
 */
const FRESH_MS = 5_000;
/** A scrape waits only this long for the database, because the other metrics matter most while it is away. */
const PATIENCE_MS = 3_000;

type Reading = Awaited<ReturnType<typeof measureBacklog>> | undefined;

const FIGURES: [name: string, figure: Exclude<keyof Backlog, 'state'>, help: string][] = [
  ['aviso_deliveries_pending', 'pending', 'Pending deliveries.'],
  ['aviso_deliveries_overdue', 'overdue', 'Deliveries that have been due for more than a minute.'],
  [
    'aviso_oldest_ready_seconds',
    'oldestSeconds',
    'How long the oldest delivery that could be sent has been due.',
  ],
  ['aviso_endpoints_with_work', 'endpoints', 'Endpoints that have pending deliveries.'],
];

const MAIL_FIGURES: [name: string, figure: Exclude<keyof MailBacklog, 'error'>, help: string][] = [
  ['aviso_mail_waiting', 'waiting', "Messages to tenants' contacts that are not sent yet."],
  [
    'aviso_mail_overdue_seconds',
    'overdueSeconds',
    'How long the oldest mail that could be sent has been due.',
  ],
  [
    'aviso_mail_deferred_seconds',
    'deferredSeconds',
    'The age of the oldest message that the mail server puts off.',
  ],
];

/** The whole installation's backlog. Every replica gives the same figures, and none while the ledger is away. */
@Injectable()
export class BacklogMetrics {
  private latest: { readonly atMs: number; readonly reading: Promise<Reading> } | undefined;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    registry: Registry,
  ) {
    const registers = [registry];
    const read = (): Promise<Reading> => this.read();
    for (const [name, figure, help] of FIGURES) {
      new Gauge({
        name,
        help,
        // Not `endpoint`: the Prometheus Operator gives every target that label, and would rename ours.
        labelNames: ['endpoint_state'],
        registers,
        async collect() {
          const reading = await read();
          if (!reading) return this.reset();
          for (const state of ENDPOINT_STATES) {
            const backlog = reading.backlogs.find((each) => each.state === state);
            this.set({ endpoint_state: state }, backlog?.[figure] ?? 0);
          }
        },
      });
    }
    for (const [name, figure, help] of MAIL_FIGURES) {
      new Gauge({
        name,
        help,
        registers,
        async collect() {
          this.set((await read())?.mail[figure] ?? NaN);
        },
      });
    }
    new Gauge({
      name: 'aviso_outbox_records',
      help: 'Dead letters, commands and operational events that wait for Kafka.',
      registers,
      async collect() {
        this.set((await read())?.unrelayed ?? NaN);
      },
    });
    new Gauge({
      name: 'aviso_sealing_lag_seconds',
      help: 'How long the oldest attempt that is queued for a log has waited.',
      registers,
      async collect() {
        this.set((await read())?.sealing.seconds ?? NaN);
      },
    });
    new Gauge({
      name: 'aviso_feeds_in_arrears',
      help: 'Feeds with attempts from before the upgrade to logs that have yet to be sealed.',
      registers,
      async collect() {
        this.set((await read())?.sealing.feedsInArrears ?? NaN);
      },
    });
    new Gauge({
      name: 'aviso_setback_seconds',
      help: "The longest that one tenant's recovery, purge, archiving, erasure or sealing has failed at every try.",
      labelNames: ['work'],
      registers,
      async collect() {
        const reading = await read();
        if (!reading) return this.reset();
        for (const work of BACKGROUND_WORK) {
          const own = reading.setbacks.filter((each) => each.work === work);
          this.set(
            { work },
            own.reduce((most, { seconds }) => Math.max(most, seconds), 0),
          );
        }
      },
    });
  }

  private read(): Promise<Reading> {
    if (!this.latest || this.clock.monotonicMs() - this.latest.atMs > FRESH_MS) {
      const measured = measureBacklog(this.database.planned).catch(() => undefined);
      this.latest = {
        atMs: this.clock.monotonicMs(),
        reading: Promise.race([measured, sleep(PATIENCE_MS, undefined, { ref: false })]),
      };
    }
    return this.latest.reading;
  }
}
