import { newId, type Realm, realmKey } from '@aviso/contracts';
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
  /** The event at `index` repeats the id or key of an event that says something else. */
  | { readonly accepted: false; readonly index: number; readonly field: 'id' | 'idempotency_key' };

export interface Recipient {
  readonly id: string;
  readonly ordered: boolean;
}

/** Called once the realms' feeds are locked. Gives the function that finds an event's endpoints as of that moment. */
export type Router = (realms: readonly Realm[]) => Promise<(event: NewEvent) => readonly Recipient[]>;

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
  const feeds = await lockFeeds(session, realms);
  const precedents = await Precedents.read(session, events, feeds);
  const recipientsOf = await router(realms);

  const { verdicts, placed } = place(submissions, feeds, precedents);
  await addEvents(session, placed, feeds.nowMs);
  const deliveries = placed.flatMap((one) => deliveriesOf(one, recipientsOf));
  return { verdicts, wakes: await addDeliveries(session, deliveries, feeds.nowMs) };
}

/** Gives each event that is not a repeat an id and the next position of its feed. */
function place(
  submissions: readonly Submission[],
  feeds: LockedFeeds,
  precedents: Precedents,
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

  const verdicts = submissions.map((submission): Verdict => {
    const conflict = precedents.firstConflict(submission);
    return conflict ? { accepted: false, ...conflict } : { accepted: true, ids: submission.map(idOf) };
  });
  return { verdicts, placed };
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
