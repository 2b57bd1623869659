import type { DisabledReason } from '@aviso/contracts';
import type { EndpointSettings, EndpointStatus } from './endpoint';
import type { NewEndpoint, SecretRoll } from './events';

export type EndpointCommand =
  | {
      readonly type: 'create';
      readonly endpoint: NewEndpoint;
      readonly status?: EndpointStatus;
      readonly endpointsInRealm: number;
    }
  | { readonly type: 'edit'; readonly settings: Partial<EndpointSettings>; readonly status?: EndpointStatus }
  // A dispatcher asks for the endpoint to be disabled, because of failures that it saw in this epoch.
  | { readonly type: 'give_up'; readonly reason: DisabledReason; readonly epoch: number }
  | { readonly type: 'roll_secret'; readonly roll: SecretRoll }
  | { readonly type: 'reveal_secret'; readonly actor: string; readonly at: Date }
  | { readonly type: 'delete' };
