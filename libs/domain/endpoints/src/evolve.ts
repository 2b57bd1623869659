import type { Endpoint } from './endpoint';
import type { PastEndpointEvent } from './events';
import { DEFAULT_OPTIONS } from './options/values';
import { recentReveals, type Reveal } from './reveals';

/** What the events of one endpoint id add up to. */
export type EndpointState =
  | { readonly phase: 'unused'; readonly endpoint?: undefined; readonly reveals?: undefined }
  | {
      readonly phase: 'existing' | 'deleted';
      readonly endpoint: Endpoint;
      /** The recent reveals of the secret, since the endpoint last changed. */
      readonly reveals?: readonly Reveal[];
    };

export const INITIAL_STATE: EndpointState = { phase: 'unused' };

const NO_OVERLAP = { sealed_previous_secret: null, overlap_ends_at: null };

/**
 * The state after one more event. An option that the events never mention has its default. One that this release does
 * not know is carried along, so that an edit during an upgrade does not drop what a later release stored.
 */
export function evolve(state: EndpointState, event: PastEndpointEvent): EndpointState {
  const { endpoint } = state;
  const nextEpoch = { epoch: (endpoint?.epoch ?? 0) + 1 };
  if (event.type === 'created') {
    const { identity, settings, sealed_secret, created_at } = event.data;
    const times = created_at
      ? { created_at: new Date(created_at), moved_in_at: event.recordedAt }
      : { created_at: event.recordedAt };
    const fresh = { ...NO_OVERLAP, ...nextEpoch, ...times, disabled_reason: null };
    return {
      phase: 'existing',
      endpoint: { ...identity, ...DEFAULT_OPTIONS, ...settings, sealed_secret, ...fresh },
    };
  }
  if (!endpoint) throw new Error(`An endpoint's stream starts with "${event.type}".`);

  const changed = (changes: Partial<Endpoint>): EndpointState => ({
    phase: 'existing',
    endpoint: { ...endpoint, ...changes },
  });
  switch (event.type) {
    case 'edited':
      return changed(event.data.sealed_url ? { ...event.data, ...nextEpoch } : event.data);
    case 'disabled':
      return changed({ disabled_reason: event.data.reason });
    case 'enabled':
      return changed({ disabled_reason: null, ...nextEpoch });
    case 'secret_rolled': {
      const { sealed_secret, overlap_seconds } = event.data;
      const overlap = {
        sealed_previous_secret: endpoint.sealed_secret,
        overlap_ends_at: new Date(event.recordedAt.getTime() + overlap_seconds * 1000),
      };
      return changed({ sealed_secret, ...(overlap_seconds > 0 ? overlap : NO_OVERLAP) });
    }
    case 'secret_revealed': {
      const { actor, recordedAt: at } = event;
      const others = recentReveals(state.reveals, at).filter((reveal) => reveal.actor !== actor);
      return { phase: 'existing', endpoint, reveals: [...others, { actor, at }] };
    }
    case 'deleted':
      return { phase: 'deleted', endpoint };
  }
}
