import { flatten } from '@aviso/batching';
import type { Wake } from '@aviso/contracts';
import { type NewDelivery, wakesFor } from '@aviso/ledger-core';
import type { Session } from '@aviso/postgres';
import type { NewEvent, Premise, MatchedEvent } from './event';
import { type FreshEvent, decideVerdicts, type Verdict } from './verdicts';
import type { StoredPrecedent } from './precedents';
import { type AcceptedRedrive, storeEvents } from './store-events';

/** The events of one request or one Kafka record: all are accepted, or none. */
export type Submission = readonly NewEvent[];
export type MatchedSubmission = readonly MatchedEvent[];

export interface AcceptOptions {
  /**
   * The revisions of the endpoints and schemas that the events were matched with. If any has changed, nothing is
   * stored.
   */
  readonly premises?: readonly Premise[];
  /** How long to wait for each lock that somebody else holds, before failing. By default there is no limit. */
  readonly lockWaitMs?: number;
}

export interface Acceptance {
  /** One per submission. */
  readonly verdicts: Verdict[];
  /** The caller sends these once the events have been committed. */
  readonly wakes: Wake[];
}

/** The endpoints or the catalogue changed after the events were matched, so the caller must match them again. */
export class OutdatedMatchError extends Error {
  constructor(readonly premises: readonly Premise[]) {
    super('The events were matched with endpoints or schemas that have changed since.');
  }
}

/**
 * Stores events, their copies for partners, and the deliveries of both. Every event enters Aviso here.
 *
 * The first try supposes that no event is a repeat, so the usual case takes one round trip. If a stored event has one
 * of the ids or keys, the ledger stores nothing and returns those precedents, and the verdicts are decided again with
 * them. No lock is held between tries, so a process that freezes here blocks no other.
 */
export async function accept(
  session: Session,
  submissions: readonly MatchedSubmission[],
  { premises = [], lockWaitMs = 0 }: AcceptOptions = {},
): Promise<Acceptance> {
  const events = flatten(
    flatten(submissions).map(({ event, copy }) => (copy ? [event, copy.event] : [event])),
  );
  let precedents: StoredPrecedent[] = [];
  for (;;) {
    const { verdicts, fresh } = decideVerdicts(submissions, precedents);
    const redrives = redrivesOf(submissions, verdicts);
    const answer = await storeEvents(session, { events, fresh, redrives, precedents, premises, lockWaitMs });
    if ('made' in answer)
      return { verdicts, wakes: wakesFor(answer.made, deliveriesOf(fresh), answer.nowMs) };
    if ('outdated' in answer)
      throw new OutdatedMatchError(answer.outdated.map((place) => premises[place - 1] as Premise));
    precedents = precedents.concat(answer.precedents);
  }
}

/** A repeat counts too: its record has become the event that it repeats. */
function redrivesOf(
  submissions: readonly MatchedSubmission[],
  verdicts: readonly Verdict[],
): AcceptedRedrive[] {
  const redrives: AcceptedRedrive[] = [];
  verdicts.forEach((verdict, place) => {
    if (!verdict.accepted) return;
    submissions[place]?.forEach(({ event }, index) => {
      if (event.redriveOf) redrives.push({ event, id: verdict.ids[index] as string });
    });
  });
  return redrives;
}

function deliveriesOf(fresh: readonly FreshEvent[]): Pick<NewDelivery, 'tenantId' | 'endpointId' | 'size'>[] {
  return flatten(
    fresh.map(({ event: { tenantId, data }, endpoints }) =>
      endpoints.map(({ id }) => ({ tenantId, endpointId: id, size: data.length })),
    ),
  );
}
