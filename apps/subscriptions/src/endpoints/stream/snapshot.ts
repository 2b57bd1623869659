import { type EndpointState, evolve, INITIAL_STATE, type PastEndpointEvent } from '@aviso/endpoints';
import type { Session } from '@aviso/postgres';
import { ENDPOINT_EVENTS } from './endpoint-events';

/** A long stream is read in parts, so that it takes little memory and does not hold up the process's other requests. */
const EVENTS_PER_READ = 500;

/** The state of an endpoint after the first `version` events of its stream. */
export interface EndpointSnapshot {
  readonly id: string;
  readonly version: number;
  /** The last of them that changed the endpoint, which a reveal of its secret does not. The API shows this one. */
  readonly changedVersion: number;
  readonly state: EndpointState;
}

export async function readSnapshot(
  session: Session,
  id: string,
  upToVersion = Infinity,
): Promise<EndpointSnapshot> {
  let snapshot: EndpointSnapshot = { id, version: 0, changedVersion: 0, state: INITIAL_STATE };
  for (;;) {
    const events = await ENDPOINT_EVENTS.read(session, id, {
      afterVersion: snapshot.version,
      limit: Math.min(EVENTS_PER_READ, upToVersion - snapshot.version),
    });
    snapshot = snapshotAfter(snapshot, events);
    if (events.length < EVENTS_PER_READ) return snapshot;
  }
}

export function snapshotAfter(
  { id, version, changedVersion, state }: EndpointSnapshot,
  events: readonly PastEndpointEvent[],
): EndpointSnapshot {
  const lastChange = events.findLastIndex(({ type }) => type !== 'secret_revealed');
  return {
    id,
    version: version + events.length,
    changedVersion: lastChange < 0 ? changedVersion : version + lastChange + 1,
    state: events.reduce(evolve, state),
  };
}
