import { type FieldFault, newId } from '@aviso/contracts';
import type { MatchedCopy, MatchedEvent } from './event';
import { Precedents, type StoredPrecedent } from './precedents';

export type Verdict =
  | { readonly accepted: true; readonly ids: string[] }
  /** The event at `index` repeats the id or key of an event that says something else, or breaks its type's schema. */
  | {
      readonly accepted: false;
      readonly cause: 'conflict' | 'schema';
      readonly index: number;
      readonly faults: readonly FieldFault[];
    };

/** An event that is accepted and is no repeat, with the id that it is stored under. */
export interface FreshEvent extends Pick<MatchedEvent, 'event' | 'endpoints'> {
  readonly id: string;
  /** The event that it is a copy of, which comes just before it among the fresh ones. */
  readonly original?: FreshEvent;
}

/** Decides each submission, given the stored events that share an id or a key with any of its events. */
export function decideVerdicts(
  submissions: readonly (readonly MatchedEvent[])[],
  stored: readonly StoredPrecedent[],
): { verdicts: Verdict[]; fresh: FreshEvent[] } {
  const precedents = new Precedents(stored);
  const fresh: FreshEvent[] = [];

  // An id that is drawn here is unique everywhere, so the copy shares it. The id that is derived from a publisher's own
  // may be taken, as when the original was purged before its copy and the publisher has used its id again.
  const addCopy = ({ event, endpoints }: MatchedCopy, original: FreshEvent): void => {
    const isTaken = precedents.idOf(event) !== undefined;
    fresh.push({ event, endpoints, original, id: isTaken ? newId('evt') : (event.id ?? original.id) });
    if (!isTaken && event.id) precedents.add(event, event.id);
  };

  const idOf = (matched: MatchedEvent): string => {
    const repeated = precedents.idOf(matched.event);
    if (repeated) return repeated;
    const id = matched.event.id ?? newId('evt');
    const original = { event: matched.event, endpoints: matched.endpoints, id };
    fresh.push(original);
    precedents.add(matched.event, id);
    if (matched.copy) addCopy(matched.copy, original);
    return id;
  };

  const verdicts = submissions.map(
    (submission): Verdict =>
      objectionTo(submission, precedents) ?? { accepted: true, ids: submission.map(idOf) },
  );
  return { verdicts, fresh };
}

/**
 * Why a submission is refused, if it is. A repeat is not checked against its schema: the original was accepted, perhaps
 * before the schema became binding, and a publisher's retry must get the same answer.
 */
function objectionTo(submission: readonly MatchedEvent[], precedents: Precedents): Verdict | undefined {
  const conflict = precedents.firstConflict(submission.map(({ event }) => event));
  if (conflict)
    return { accepted: false, cause: 'conflict', index: conflict.index, faults: [conflict.fault] };
  for (const [index, { event, faults }] of submission.entries()) {
    if (faults.length > 0 && !precedents.idOf(event))
      return { accepted: false, cause: 'schema', index, faults };
  }
  return undefined;
}
