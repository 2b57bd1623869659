import { type Caller, demand, may } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import {
  type EndpointSettings,
  type GivenOptions,
  isSameJson,
  keptSecrets,
  openOption,
  type OptionName,
  type Sealer,
} from '@aviso/endpoints';

/** A request, with an endpoint's settings before and after it. */
export interface Edit {
  readonly request: GivenOptions;
  readonly before: EndpointSettings;
  readonly after: EndpointSettings;
}

/** Whether an edit does no more than enable or disable the endpoint, which is all that support may do to one. */
export function setsOnlyStatus(request: object): boolean {
  return Object.entries(request).every(([field, value]) => field === 'status' || value === undefined);
}

/** A broker is told the password itself, so a caller who may not read it could get it by naming a broker of its own. */
export function guardCredentials(caller: Caller, edit: Edit): void {
  if (hasMoved(edit)) demandGivenAgain(caller, edit, 'the URL', 'credentials');
}

/** Under strict scopes, refuses an edit that could give the caller payloads or sealed options that it may not read. */
export function guardScopes(sealer: Sealer, caller: Caller, edit: Edit): void {
  if (hasMoved(edit) || probesPayloads(edit)) demand(caller, 'events:read');
  // Whoever chooses the URL receives the sealed options, such as header values.
  if (hasMoved(edit)) demandGivenAgain(caller, edit, 'the URL');

  // A token is asked for with the endpoint's certificate.
  const [before, after] = [edit.before, edit.after].map(
    (settings) => openOption(sealer, settings, 'oauth2')?.token_url,
  );
  if (after && after !== before) demandGivenAgain(caller, edit, '"token_url"', 'client_certificate');
}

function hasMoved({ before, after }: Edit): boolean {
  return after.sealed_url !== before.sealed_url;
}

/**
 * Which events pass a filter tells what they hold, one prefix or bound at a time. A template can put any value where the
 * receiver quotes it in its answer, which the history shows.
 */
function probesPayloads({ before, after }: Edit): boolean {
  return (['filter', 'template_json'] as const).some(
    (name) => after[name] !== null && !isSameJson(after[name], before[name]),
  );
}

/** Refuses to keep any stored secret, or `only` that one, unless the caller is the admin. */
function demandGivenAgain(
  caller: Caller,
  { request, before }: Edit,
  changed: string,
  only?: OptionName,
): void {
  const kept = keptSecrets(request, before).filter((name) => only === undefined || name === only);
  if (kept.length === 0 || may(caller, 'admin')) return;
  const message = `must be given with their real values, or as null, when ${changed} changes`;
  throw Refusal.invalid(kept.map((field) => ({ field, message })));
}
