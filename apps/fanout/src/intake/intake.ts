import { Batcher } from '@aviso/batching';
import { Refusal } from '@aviso/contracts';
import { Database, isRefusedValue } from '@aviso/database';
import { accept, type Submission, type Verdict, Waker } from '@aviso/ledger';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Matcher } from '../matching/matcher';
import type { Naming } from './event-fields';

const MIB = 2 ** 20;
/** What an event costs besides its data, so that a transaction is bounded in rows as well as bytes. */
const EVENT_WEIGHT = 4096;
export const TRANSACTION_WEIGHT = 6 * MIB;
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
  const field = namingAt(receipt.index)(receipt.field);
  const message = 'was already used for an event with another type, subject or data';
  return Refusal.ofFields('conflict', 'idempotency_conflict', [{ field, message }]);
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
    private readonly waker: Waker,
    registry: Registry,
  ) {
    this.accepted = new Counter({
      name: 'aviso_events_accepted_total',
      help: 'Events answered with an id, repeats included.',
      registers: [registry],
    });
  }

  async submit(submission: Submission): Promise<Receipt> {
    return (await this.submitRun([submission]))[0] as Receipt;
  }

  /** A run stays in one transaction, so no outage can store a later submission without an earlier one. */
  submitRun(run: readonly Submission[]): Promise<Receipt[]> {
    return this.batcher.add(run);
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
    const { verdicts, wakes } = await this.database.transaction((session) =>
      accept(session, submissions, (realms) => this.matcher.current(session, realms)),
    );
    this.waker.wake(wakes);
    this.accepted.inc(
      verdicts.reduce((sum, verdict) => sum + (verdict.accepted ? verdict.ids.length : 0), 0),
    );
    return verdicts;
  }
}
