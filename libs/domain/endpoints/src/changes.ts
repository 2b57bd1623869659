import { withoutTokenQuery } from './address';
import type { EndpointSettings } from './endpoint';
import type { EndpointEvent } from './events';
import { headerValue } from './options/header-masking';
import { openOption, type Sealer } from './options/sealing';
import { showOptions } from './options/show';

/**
 * What a tenant may see of an endpoint event. Only the fields that are named here or in the table of options are
 * shown, so a field that is added to an event stays hidden until somebody decides otherwise.
 */
export function detailsOfChange(sealer: Sealer, event: EndpointEvent): object {
  switch (event.type) {
    case 'created':
      return showSettings(sealer, event.data.settings);
    case 'edited':
      return showSettings(sealer, event.data);
    case 'disabled':
      return { reason: event.data.reason };
    case 'secret_rolled':
      return { overlap_seconds: event.data.overlap_seconds };
    default:
      return {};
  }
}

/** The names of the headers that an event added, changed and removed, if it is an edit of them. */
export function headersChangedBy(
  sealer: Sealer,
  event: EndpointEvent,
  before: Pick<EndpointSettings, 'sealed_headers'>,
): Record<'added' | 'changed' | 'removed', string[]> | undefined {
  if (event.type !== 'edited' || event.data.sealed_headers === undefined) return undefined;
  const old = openOption(sealer, before, 'headers') ?? {};
  const now = openOption(sealer, { sealed_headers: event.data.sealed_headers }, 'headers') ?? {};
  return {
    added: Object.keys(now).filter((name) => headerValue(old, name) === undefined),
    changed: Object.keys(now).filter((name) => ![undefined, now[name]].includes(headerValue(old, name))),
    removed: Object.keys(old).filter((name) => headerValue(now, name) === undefined),
  };
}

function showSettings(sealer: Sealer, settings: Partial<EndpointSettings>): object {
  const options = withoutTokenQuery(showOptions(sealer, settings));
  return { url: settings.url_without_query, profile: settings.profile, ...options };
}
