import {
  ApiError,
  call,
  type Endpoint,
  type ExtraHeaders,
  isKeyUsed,
  path,
  type Schemas,
} from '../api/client';
import { writeBody } from '../api/json-text';
import { type Send, unsettledKey } from '../api/keyed-send';
import { changedMembers } from './options/edits';

/** `isOfEarlierTry` says that the endpoint has the fields of a try whose answer was lost, and not those sent last. */
export type Saved = Schemas['SavedEndpoint'] & { readonly isOfEarlierTry?: boolean };

/** A form as the API takes it. */
export type Fields = Record<string, unknown>;

const ENDPOINTS = '/v1/endpoints';

export function ifUnchanged({ version }: Endpoint): ExtraHeaders {
  return { 'If-Match': `"${version}"` };
}

/** Whether a write that failed so may have happened all the same. */
export function isUnanswered(error: unknown): boolean {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

/**
 * If one of the `unanswered` tries made an endpoint with other fields, the API makes no second one. Repeating that try
 * then gives its answer, with a secret that may be shown nowhere else.
 */
export async function createEndpoint(
  send: Send,
  fields: Fields,
  unanswered: readonly Fields[],
): Promise<Saved> {
  const key = unsettledKey('POST', ENDPOINTS);
  try {
    return await send<Saved>('POST', ENDPOINTS, writeBody(fields));
  } catch (error) {
    if (!key || !isKeyUsed(error)) throw error;
    for (const earlier of unanswered) {
      const repeat = call<Saved>('POST', ENDPOINTS, writeBody(earlier), { 'Idempotency-Key': key });
      const saved = await repeat.catch(() => undefined);
      if (saved) return { ...saved, isOfEarlierTry: true };
    }
    throw error;
  }
}

/**
 * The fields that differ from those of the form as it opened. One that an unanswered try changed counts too, even if it
 * has been typed back since, because that try may have stored it.
 */
export function editsOf(opened: Fields, fields: Fields, unanswered: readonly Fields[]): Fields {
  const names = [fields, ...unanswered].flatMap((tried) => Object.keys(changedMembers(opened, tried)));
  return Object.fromEntries(names.map((name) => [name, fields[name]]));
}

/** An edit that was refused because the endpoint had changed, with the endpoint as it is now. */
export class Conflict extends ApiError {
  constructor(
    readonly current: Endpoint,
    /** The latest changes, newest first. */
    readonly changes: readonly Schemas['ChangeView'][],
    /** The fields that the edit was for. */
    readonly edited: readonly string[],
  ) {
    super(412);
  }
}

export async function editEndpoint(send: Send, base: Endpoint, edits: Fields): Promise<Saved> {
  const url = path`/v1/endpoints/${base.id}`;
  try {
    return await send<Saved>('PATCH', url, writeBody(edits), ifUnchanged(base));
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 412) throw error;
    // In this order, the version that the user goes on from holds no change that the list lacks.
    const current = await call<Endpoint>('GET', url);
    const { data } = await call<Schemas['ChangePage']>('GET', `${url}/changes?order=newest&limit=250`);
    throw new Conflict(current, data, Object.keys(edits));
  }
}
