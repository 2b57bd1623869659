import type { Realm } from '@aviso/contracts';
import { type Circumstances, type EndpointCommand, firstSettings, readCreationTime } from '@aviso/endpoints';
import type { CreateEndpoint } from './requests';

/** The command that makes the endpoint of a request whose URLs have been vetted. */
export function creationOf(
  circumstances: Circumstances,
  { tenantId, environment }: Realm,
  request: CreateEndpoint & { id: string },
  endpointsInRealm: number,
): EndpointCommand & { type: 'create' } {
  const { sealer, nowMs } = circumstances;
  const { settings, secret } = firstSettings(circumstances, request);
  const endpoint = {
    identity: { id: request.id, tenant_id: tenantId, environment },
    settings,
    sealed_secret: sealer.seal(secret),
    created_at: request.created_at ? readCreationTime(request.created_at, nowMs).toISOString() : undefined,
  };
  return { type: 'create', endpoint, status: request.status ?? undefined, endpointsInRealm };
}
