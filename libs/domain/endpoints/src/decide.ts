import { LIMITS, Refusal } from '@aviso/contracts';
import type { EndpointCommand } from './commands';
import { type Endpoint, type EndpointSettings, type EndpointStatus, statusOfEndpoint } from './endpoint';
import type { EndpointEvent } from './events';
import type { EndpointState } from './evolve';
import { isSameJson } from './options/same-json';
import { recentReveals } from './reveals';

const DISABLED_BY_HAND: EndpointEvent = { type: 'disabled', data: { reason: 'manual' } };

export function idTaken(): Refusal {
  return Refusal.ofFields('conflict', 'id_taken', [{ field: 'id', message: 'belongs to another endpoint' }]);
}

/** The events that a command causes, which are none if it would change nothing. It throws a `Refusal` if not allowed. */
export function decide(command: EndpointCommand, state: EndpointState): EndpointEvent[] {
  if (command.type === 'create') return create(command, state);
  if (state.phase !== 'existing') throw Refusal.notFound('endpoint');

  const { endpoint } = state;
  switch (command.type) {
    case 'edit':
      return [...edit(endpoint, command.settings), ...switchTo(endpoint, command.status)];
    case 'give_up':
      return command.epoch === endpoint.epoch && statusOfEndpoint(endpoint) === 'enabled'
        ? [{ type: 'disabled', data: { reason: command.reason } }]
        : [];
    case 'roll_secret':
      return [{ type: 'secret_rolled', data: command.roll }];
    case 'reveal_secret':
      return recentReveals(state.reveals, command.at).some(({ actor }) => actor === command.actor)
        ? []
        : [{ type: 'secret_revealed', data: {} }];
    case 'delete':
      return [{ type: 'deleted', data: {} }];
  }
}

/**
 * Only the realm that had a deleted endpoint may use its id again. Another realm would inherit the stream, and could
 * read the earlier endpoint's changes.
 */
function create(
  { endpoint: data, status, endpointsInRealm }: EndpointCommand & { type: 'create' },
  { phase, endpoint }: EndpointState,
): EndpointEvent[] {
  const { tenant_id, environment } = data.identity;
  const wasTheirs = endpoint?.tenant_id === tenant_id && endpoint.environment === environment;
  if (phase === 'existing' || (phase === 'deleted' && !wasTheirs)) throw idTaken();
  if (endpointsInRealm >= LIMITS.endpointsPerRealm) {
    const limit = `A tenant may have ${LIMITS.endpointsPerRealm} endpoints in each environment.`;
    throw new Refusal('conflict', 'too_many_endpoints', `${limit} Delete one first.`);
  }
  const created: EndpointEvent = { type: 'created', data };
  return status === 'disabled' ? [created, DISABLED_BY_HAND] : [created];
}

function edit(endpoint: Endpoint, settings: Partial<EndpointSettings>): EndpointEvent[] {
  const changes = Object.entries(settings).filter(
    ([name, value]) => value !== undefined && !isSameJson(value, Reflect.get(endpoint, name) ?? null),
  );
  if (changes.length === 0) return [];
  const data: Partial<EndpointSettings> = Object.fromEntries(changes);
  // `/changes` shows only `url_without_query`. Without it, an edit of the URL's query alone would look empty there.
  const address = data.sealed_url && { url_without_query: settings.url_without_query };
  return [{ type: 'edited', data: { ...data, ...address } }];
}

function switchTo(endpoint: Endpoint, status: EndpointStatus | undefined): EndpointEvent[] {
  if (status === undefined || status === statusOfEndpoint(endpoint)) return [];
  return [status === 'enabled' ? { type: 'enabled', data: {} } : DISABLED_BY_HAND];
}
