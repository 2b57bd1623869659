import { flatten, groupBy } from '@aviso/batching';
import { Refusal } from '@aviso/contracts';
import {
  type NewEvent,
  OutdatedMatchError,
  type Premise,
  type MatchedSubmission,
  type Submission,
} from '@aviso/ledger-intake';
import { isRefusedValue } from '@aviso/postgres';
import { Tracing } from '@aviso/tracing';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Matcher } from '../matching/matcher';
import { PayloadFormat } from './payload-format';
import { idsOrRefusal, type Receipt } from './receipt';
import { type Parents, traced } from './traced';
import { Transactions } from './transactions';
import { WaitingRoom } from './waiting-room';
import { heaviestTenantOf, inPieces, matchedWeightOf, weightOf } from './weight';

/**
 * Events are matched again if their realm's endpoints change before they are stored. A tenant that edits endpoints
 * without pause could keep that up for ever, so after this many tries the match is stored without a check. That match
 * is read after the events arrived, so it has every endpoint that their publisher can have known of.
 */
const CHECKED_MATCHES = 2;

/** Matches and stores the events that came by REST, gRPC or Kafka. A receipt is given only after the commit. */
@Injectable()
export class Intake {
  private readonly accepted: Counter;
  private readonly room = new WaitingRoom();

  constructor(
    private readonly matcher: Matcher,
    private readonly transactions: Transactions,
    private readonly format: PayloadFormat,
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
    if (submission.length === 0) return { accepted: true, ids: [] };
    return (await this.admit(heaviestTenantOf(submission), [submission], () => traceparent))[0] as Receipt;
  }

  /**
   * Gives each event's id or refusal, and passes on those that were refused already. Each tenant's events are stored in
   * order, so no outage can store a later one without an earlier one.
   */
  async submitEach(
    run: readonly (NewEvent | Refusal)[],
    parentOf: Parents = () => undefined,
  ): Promise<(string | Refusal)[]> {
    const results = [...run] as (string | Refusal)[];
    const readable = run.flatMap((event, place) => (event instanceof Refusal ? [] : { event, place }));
    const stored = [...groupBy(readable, ({ event }) => event.tenantId)].map(async ([tenantId, own]) => {
      const submissions = own.map(({ event }) => [event]);
      const receipts = await this.admit(tenantId, submissions, (index) =>
        parentOf(own[index]?.place as number),
      );
      own.forEach(({ place }, index) => {
        const ids = idsOrRefusal(receipts[index] as Receipt);
        results[place] = ids instanceof Refusal ? ids : (ids[0] as string);
      });
    });
    // All tenants' work must end before an error is thrown. The caller then sends the run again, and that retry could
    // overtake events of this try that were still waiting.
    await Promise.allSettled(stored);
    await Promise.all(stored);
    return results;
  }

  private admit(tenantId: string, submissions: readonly Submission[], parentOf: Parents): Promise<Receipt[]> {
    const { tracer } = this.tracing;
    const store = (run: readonly Submission[]): Promise<Receipt[]> =>
      this.room.hold(tenantId, weightOf(flatten(run)), () =>
        this.storeInOrder(tenantId, this.format.applyTo(run)),
      );
    return tracer ? traced(tracer, submissions, parentOf, store) : store(submissions);
  }

  private async storeInOrder(tenantId: string, submissions: readonly Submission[]): Promise<Receipt[]> {
    const receipts: Receipt[] = [];
    for (let tries = 1; receipts.length < submissions.length; tries++) {
      const matches = await this.matcher.match(submissions.slice(receipts.length), { afresh: tries > 1 });
      const premises = tries <= CHECKED_MATCHES ? matches.premises : linksOf(matches.premises);
      try {
        for (const piece of inPieces(matches.submissions))
          await this.store(tenantId, piece, premises, receipts);
      } catch (error) {
        if (!(error instanceof OutdatedMatchError)) throw error;
      }
    }
    return receipts;
  }

  /**
   * Stores the submissions and appends their receipts to `receipts`. If PostgreSQL refuses a value that validation let
   * through, the submissions are halved until only the one with that value fails.
   */
  private async store(
    tenantId: string,
    submissions: readonly MatchedSubmission[],
    premises: readonly Premise[],
    receipts: Receipt[],
  ): Promise<void> {
    try {
      const weight = matchedWeightOf(flatten(submissions));
      for (const verdict of await this.transactions.store({ tenantId, submissions, premises, weight })) {
        if (verdict.accepted) this.accepted.inc(verdict.ids.length);
        receipts.push(verdict);
      }
    } catch (error) {
      if (!isRefusedValue(error)) throw error;
      if (submissions.length === 1)
        return void receipts.push(new Refusal('invalid', 'unstorable', (error as Error).message));
      const half = submissions.length >> 1;
      await this.store(tenantId, submissions.slice(0, half), premises, receipts);
      await this.store(tenantId, submissions.slice(half), premises, receipts);
    }
  }
}

/** A link is checked at every try. Only the admin changes it, and a partner that has lost it must get no more copies. */
function linksOf(premises: readonly Premise[]): Premise[] {
  return premises.flatMap((premise) => (premise.partnerId ? { ...premise, revision: null } : []));
}
