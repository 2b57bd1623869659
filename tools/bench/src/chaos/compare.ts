import { groupBy } from '@aviso/batching';
import {
  type Accepted,
  type Arrival,
  deliveryKey,
  type Accounts,
  type InjectedFault,
  type RecordedDelivery,
} from './accounts';

/** An attempt is in flight until its outcome is in the ledger. The comparison allows this long for that write. */
const RECORDING_MS = 2_000;

/** The lists name deliveries, but for the last three. A list of duplicates names a delivery once for every extra request. */
export interface Findings {
  readonly owed: number;
  readonly delivered: number;
  readonly failed: number;
  /**
   * Deliveries that the ledger lacks, that it calls delivered though no receiver took them, or that it calls failed
   * though no request arrived.
   */
  readonly lost: string[];
  readonly stranded: string[];
  readonly misordered: string[];
  readonly missingDeadLetters: string[];
  readonly duplicatedAtFault: string[];
  readonly duplicatedUnexplained: string[];
  /** Attempts that have no leaf. */
  readonly unsealed: string[];
  /** Leaves that repeat another, or are of no attempt. */
  readonly surplusLeaves: string[];
  readonly unsignedLogs: readonly string[];
}

/** One accepted event for one endpoint, with all that is known of it. */
interface Case {
  readonly key: string;
  readonly event: Accepted;
  /** The line that the delivery belongs to, or null if its endpoint is not ordered. */
  readonly line: string | null;
  readonly arrivals: readonly Arrival[];
  readonly record: RecordedDelivery | undefined;
}

/** Compares what publishers were told with what receivers saw and what the ledger says. */
export function compare(accounts: Accounts): Findings {
  const { cases, strangers } = collate(accounts);
  const withStatus = (status: RecordedDelivery['status']): Case[] =>
    cases.filter(({ record }) => record?.status === status);
  const failed = withStatus('failed');
  const duplicates = cases.flatMap((each) => findDuplicates(each, accounts.faults));
  return {
    owed: cases.length,
    delivered: withStatus('delivered').length,
    failed: failed.length,
    lost: keysOf(cases.filter(isLost)),
    stranded: keysOf(withStatus('pending')),
    misordered: keysOf(findMisordered(cases, accounts.arrivals)),
    missingDeadLetters: keysOf(failed.filter(({ record }) => record && !accounts.deadLetters.has(record.id))),
    duplicatedAtFault: keysOf(duplicates.filter(({ atFault }) => atFault)),
    duplicatedUnexplained: [...keysOf(duplicates.filter(({ atFault }) => !atFault)), ...strangers],
    ...compareLogs(accounts),
  };
}

/** Whether Aviso kept its promises. The only findings that they allow are duplicates that a fault explains. */
export function isClean(findings: Findings): boolean {
  return Object.entries(findings).every(
    ([name, found]) => name === 'duplicatedAtFault' || !Array.isArray(found) || found.length === 0,
  );
}

/** Each leaf accounts for one attempt. */
function compareLogs({
  attempts,
  leaves,
  unsignedLogs,
}: Accounts): Pick<Findings, 'unsealed' | 'surplusLeaves' | 'unsignedLogs'> {
  const unsealed = new Set(attempts);
  const surplusLeaves = leaves.filter((leaf) => !unsealed.delete(leaf));
  return { unsealed: [...unsealed], surplusLeaves, unsignedLogs };
}

const keysOf = (items: readonly { key: string }[]): string[] => items.map(({ key }) => key);

/**
 * Gathers what is known of each delivery that is owed. `strangers` are the deliveries of events whose ids no publisher
 * was given. Publishers repeat a request until it is answered, so such an event must have been accepted twice.
 */
function collate({ endpoints, accepted, arrivals, ledger }: Accounts): {
  cases: Case[];
  strangers: string[];
} {
  const endpointsOf = groupBy(endpoints, ({ tenantId }) => tenantId);
  const arrivalsOf = groupBy(arrivals, deliveryKey);
  const recordOf = new Map(ledger.map((record) => [deliveryKey(record), record]));
  const cases = accepted.flatMap((event) =>
    (endpointsOf.get(event.tenantId) ?? []).map(({ id, ordered }): Case => {
      const key = deliveryKey({ eventId: event.eventId, endpointId: id });
      const line = ordered ? `${id}/${event.subject}` : null;
      return { key, event, line, arrivals: arrivalsOf.get(key) ?? [], record: recordOf.get(key) };
    }),
  );
  const owed = new Set(keysOf(cases));
  const seen = new Set([...arrivalsOf.keys(), ...recordOf.keys()]);
  return { cases, strangers: [...seen].filter((key) => !owed.has(key)) };
}

function isLost({ record, arrivals }: Case): boolean {
  if (record?.status === 'delivered') return !arrivals.some(({ taken }) => taken);
  if (record?.status === 'failed') return arrivals.length === 0;
  return record === undefined;
}

/**
 * A request is a duplicate if the receiver answered the one before it with a 2xx, unless the ledger shows that this
 * answer never reached the dispatcher.
 */
function findDuplicates(
  { key, arrivals, record }: Case,
  faults: readonly InjectedFault[],
): { key: string; atFault: boolean }[] {
  const timedOut = ({ signedAtMs }: Arrival): boolean =>
    record?.attempts.some(
      ({ startedAtMs, statusCode }) =>
        statusCode === null && startedAtMs - (startedAtMs % 1000) === signedAtMs,
    ) ?? false;
  return arrivals.flatMap((repeat, index) => {
    const original = arrivals[index - 1];
    if (!original?.taken || timedOut(original)) return [];
    return [{ key, atFault: faults.some((fault) => explains(fault, original, repeat)) }];
  });
}

/**
 * Whether this fault excuses the duplicate. Only a fault of a dispatcher or of PostgreSQL can, because nothing else
 * holds an attempt's outcome.
 */
function explains(
  { target, action, struckAtMs, releasedAtMs }: InjectedFault,
  original: Arrival,
  repeat: Arrival,
): boolean {
  if (target !== 'dispatcher' && target !== 'postgres') return false;
  // While its link is bad, a dispatcher can make attempts that it cannot record.
  if (action.endsWith('link'))
    return original.signedAtMs <= releasedAtMs && struckAtMs <= original.endsAtMs + RECORDING_MS;
  // A dispatcher that froze between a claim and its request sends the request when it thaws, by which time another
  // dispatcher has sent it too.
  return (
    isInFlight(original, struckAtMs) ||
    (action.startsWith('freeze') && isInFlight(repeat, releasedAtMs, struckAtMs))
  );
}

function isInFlight({ signedAtMs, endsAtMs }: Arrival, ...momentsMs: number[]): boolean {
  return momentsMs.some((atMs) => signedAtMs <= atMs && atMs <= endsAtMs + RECORDING_MS);
}

/**
 * Finds the deliveries that had a wrong `Aviso-Sequence`, or that first arrived before the receiver had taken the one
 * before them in their line.
 */
function findMisordered(cases: readonly Case[], arrivals: readonly Arrival[]): Case[] {
  const rank = new Map(arrivals.map((arrival, index) => [arrival, index]));
  const rankOf = (arrival: Arrival | undefined): number => (arrival && rank.get(arrival)) ?? NaN;
  const ordered = cases.filter(({ line }) => line !== null);
  const byPlace = new Map(ordered.map((each) => [`${each.line}/${each.event.place}`, each]));

  return ordered.filter(({ line, event, arrivals: own }) => {
    if (own.some(({ sequence }) => sequence !== event.place)) return true;
    const before = byPlace.get(`${line}/${event.place - 1}`)?.arrivals ?? [];
    return rankOf(own[0]) < rankOf(before.find(({ taken }) => taken) ?? before[0]);
  });
}
