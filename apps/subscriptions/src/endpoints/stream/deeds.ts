import type { Deed } from '@aviso/audit-log';
import { type EndpointEvent, type EndpointSettings, OPTION_LIST } from '@aviso/endpoints';

const PUBLIC_NAMES: readonly { readonly name: string; readonly storedName: keyof EndpointSettings }[] = [
  { name: 'url', storedName: 'sealed_url' },
  { name: 'profile', storedName: 'profile' },
  ...OPTION_LIST,
];

/** What the audit log says of an endpoint event. Of an edit it has the names of the fields, and none of their values. */
export function deedOf({ type, data }: EndpointEvent): Deed {
  const action = `endpoint.${type}` as const;
  switch (type) {
    case 'edited': {
      const changed = PUBLIC_NAMES.filter(({ storedName }) => data[storedName] !== undefined);
      return { action, details: { fields: changed.map(({ name }) => name) } };
    }
    case 'disabled':
      return { action, details: { reason: data.reason } };
    case 'secret_rolled':
      return { action, details: { overlap_seconds: data.overlap_seconds } };
    default:
      return { action };
  }
}

/** What the audit log says when an endpoint's secret is shown with no event of its own. */
export function secretOf(endpointId: string): Deed {
  return { action: 'endpoint.secret_revealed', target: endpointId };
}
