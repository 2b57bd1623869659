import { Batcher } from '@aviso/batching';
import { Refusal } from '@aviso/contracts';
import { Database, isRefusedValue } from '@aviso/database';
import { accept, type NewEvent, type Submission, type Verdict } from '@aviso/ledger';
import { Tracing } from '@aviso/tracing';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Matcher } from '../matching/matcher';
import { Announcer } from './announcer';
import type { Naming } from './event-fields';
import { type Parents, traced } from './traced';

const MIB = 2 ** 20;
/** What an event costs besides its data, so that a transaction is bounded in rows as well as bytes. */
const EVENT_WEIGHT = 4096;
const TRANSACTION_WEIGHT = 6 * MIB;
/** One partition's or one stream's share of a transaction, which leaves room for others. */
export const RUN_WEIGHT = TRANSACTION_WEIGHT / 3;
const WAITING_WEIGHT = 128 * MIB;

/** A submission's verdict, or the database's objection to one of its values. */
export type Receipt = Verdict | Refusal;

export function weightOf(submission: Submission): number {
  return submission.reduce((sum, event) => sum + EVENT_WEIGHT + event.data.length, 0);
}

/** The ids of a submission's events, or why it was not accepted. */
export function idsOrRefusal(
  receipt: Receipt,
  namingAt: (index: number) => Naming = () => String,
): string[] | Refusal {
  if (receipt instanceof Refusal) return receipt;
  if (receipt.accepted) return receipt.ids;
  const nameOf = namingAt(receipt.index);
  const faults = receipt.faults.map(({ field, message }) => ({ field: nameOf(field), message }));
  return receipt.cause === 'conflict'
    ? Refusal.ofFields('conflict', 'idempotency_conflict', faults)
    : Refusal.ofFields('invalid', 'schema_violation', faults);
}

/** Gathers what every transport has read into shared transactions. A receipt means that the commit is done. */
@Injectable()
export class Intake {
  private readonly accepted: Counter;
  private readonly batcher = new Batcher<readonly Submission[], Receipt[]>({
    maxWeight: TRANSACTION_WEIGHT,
    capacity: WAITING_WEIGHT,
    weigh: (run) => weightOf(run.flat()),
    run: async (runs) => {
      const receipts = await this.storeEach(runs.flat());
      return runs.map((run) => receipts.splice(0, run.length));
    },
  });

  constructor(
    private readonly database: Database,
    private readonly matcher: Matcher,
    private readonly announcer: Announcer,
    private readonly tracing: Tracing,
    registry: Registry,
  ) {
    this.accepted = new Counter({
      name: 'aviso_events_accepted_total',
      help: 'Events answered with an id, repeats included.',
      registers: [registry],
    });
  }

  async submit(submission: Submission, traceparent?: string): Promise<Receipt> {
    return (await this.add([submission], () => traceparent))[0] as Receipt;
  }

  /**
   * Gives each event's id or refusal, and passes on those that were refused already. A run stays in one transaction,
   * so no outage can store a later event without an earlier one.
   */
  async submitEach(
    run: readonly (NewEvent | Refusal)[],
    parentOf: Parents = () => undefined,
  ): Promise<(string | Refusal)[]> {
    const places = [...run.keys()].filter((place) => !(run[place] instanceof Refusal));
    const submissions = places.map((place) => [run[place] as NewEvent]);
    const receipts = (
      submissions.length > 0 ? await this.add(submissions, (index) => parentOf(places[index] as number)) : []
    ).values();
    return run.flatMap<string | Refusal>((event) =>
      event instanceof Refusal ? event : idsOrRefusal(receipts.next().value as Receipt),
    );
  }

  private add(submissions: readonly Submission[], parentOf: Parents): Promise<Receipt[]> {
    const { tracer } = this.tracing;
    return tracer
      ? traced(tracer, submissions, parentOf, (run) => this.batcher.add(run))
      : this.batcher.add(submissions);
  }

  /** Should the database refuse a value that validation let by, only the submission that holds it fails. */
  private async storeEach(submissions: readonly Submission[]): Promise<Receipt[]> {
    try {
      return await this.store(submissions);
    } catch (error) {
      if (!isRefusedValue(error)) throw error;
      if (submissions.length === 1) return [new Refusal('invalid', 'unstorable', (error as Error).message)];
      const half = submissions.length >> 1;
      return [
        ...(await this.storeEach(submissions.slice(0, half))),
        ...(await this.storeEach(submissions.slice(half))),
      ];
    }
  }

  private async store(submissions: readonly Submission[]): Promise<Verdict[]> {
    const { verdicts, wakes } = await this.database.transaction(
      (session) => accept(session, submissions, (realms) => this.matcher.current(session, realms)),
      { opensSafely: true },
    );
    this.announcer.announce(wakes);
    this.accepted.inc(
      verdicts.reduce((sum, verdict) => sum + (verdict.accepted ? verdict.ids.length : 0), 0),
    );
    return verdicts;
  }
}
