import { type FieldFault, newId, type Realm, realmKey } from '@aviso/contracts';
import type { Session } from '@aviso/database';
import { type LockedFeeds, lockFeeds } from '../feeds';
import type { Wake } from '../waker';
import { addDeliveries, type NewDelivery } from './add-deliveries';
import { addEvents } from './add-events';
import type { NewEvent, PlacedEvent } from './event';
import { Precedents } from './precedents';

/** The events of one request or one Kafka record: all are accepted, or none. */
export type Submission = readonly NewEvent[];

export type Verdict =
  | { readonly accepted: true; readonly ids: string[] }
  /** The event at `index` repeats the id or key of an event that says something else, or breaks its type's schema. */
  | {
      readonly accepted: false;
      readonly cause: 'conflict' | 'schema';
      readonly index: number;
      readonly faults: readonly FieldFault[];
    };

export interface Recipient {
  readonly id: string;
  readonly ordered: boolean;
}

export interface Routing {
  readonly recipientsOf: (event: NewEvent) => readonly Recipient[];
  /** How the event breaks a binding schema. */
  readonly faultsOf?: (event: NewEvent) => readonly FieldFault[];
}

/** Its statements run once the realms' feeds are locked. Gives the routing as of that moment. */
export type Router = (realms: readonly Realm[]) => Promise<Routing>;

export interface Acceptance {
  /** One per submission. */
  readonly verdicts: Verdict[];
  /** To be sent after the commit. */
  readonly wakes: Wake[];
}

/** Stores events and their deliveries in the caller's transaction. Every event enters Aviso here. */
export async function accept(
  session: Session,
  submissions: readonly Submission[],
  router: Router,
): Promise<Acceptance> {
  const events = submissions.flat();
  const realms = [...new Map<string, Realm>(events.map((event) => [realmKey(event), event])).values()];
  const [feeds, { recipientsOf, faultsOf }] = await Promise.all([lockFeeds(session, realms), router(realms)]);
  const precedents = await Precedents.read(session, events, feeds);

  const { verdicts, placed } = place(submissions, feeds, precedents, faultsOf);
  const deliveries = placed.flatMap((one) => deliveriesOf(one, recipientsOf));
  await addEvents(session, placed, feeds.nowMs);
  return { verdicts, wakes: await addDeliveries(session, deliveries, feeds.nowMs) };
}

/** Gives each event that is not a repeat an id and the next position of its feed. */
function place(
  submissions: readonly Submission[],
  feeds: LockedFeeds,
  precedents: Precedents,
  faultsOf: Routing['faultsOf'],
): { verdicts: Verdict[]; placed: PlacedEvent[] } {
  const placed: PlacedEvent[] = [];
  const positions = new Map<number, number>();

  const idOf = (event: NewEvent): string => {
    const repeated = precedents.idOf(event);
    if (repeated) return repeated;
    const feed = feeds.of(event);
    const position = (positions.get(feed.id) ?? feed.position) + 1;
    const id = event.id ?? newId('evt');
    positions.set(feed.id, position);
    placed.push({ event, id, feedId: feed.id, position });
    precedents.add(event, id);
    return id;
  };

  const verdicts = submissions.map(
    (submission): Verdict =>
      objectionTo(submission, precedents, faultsOf) ?? { accepted: true, ids: submission.map(idOf) },
  );
  return { verdicts, placed };
}

/** A repeat is not checked again: it was accepted, perhaps before its schema was binding. */
function objectionTo(
  submission: Submission,
  precedents: Precedents,
  faultsOf: Routing['faultsOf'],
): Verdict | undefined {
  const conflict = precedents.firstConflict(submission);
  if (conflict) {
    const message = 'was already used for an event with another type, subject or data';
    return {
      accepted: false,
      cause: 'conflict',
      index: conflict.index,
      faults: [{ field: conflict.field, message }],
    };
  }
  for (const [index, event] of submission.entries()) {
    const faults = faultsOf?.(event) ?? [];
    if (faults.length > 0 && !precedents.idOf(event))
      return { accepted: false, cause: 'schema', index, faults };
  }
  return undefined;
}

function deliveriesOf(
  { event, feedId, position }: PlacedEvent,
  recipientsOf: (event: NewEvent) => readonly Recipient[],
): NewDelivery[] {
  if (event.kind === 'silent') return [];
  return recipientsOf(event).map((recipient) => ({
    feedId,
    position,
    tenantId: event.tenantId,
    endpointId: recipient.id,
    type: event.type,
    size: event.data.length,
    line: recipient.ordered ? (event.subject ?? null) : null,
  }));
}
