import type { Environment, Realm } from '@aviso/contracts';
import { DEFAULT_OPTIONS, type StoredOptions } from '@aviso/endpoints';
import { type Session, statement } from '@aviso/postgres';

/** The view leaves out these three options, because no attempt depends on them. */
const { events, description, filter, ...SENDING_DEFAULTS } = DEFAULT_OPTIONS;

/** An endpoint as an attempt needs it, with its options from the table of options. The vault opens the sealed values. */
export interface EndpointForSending extends Pick<StoredOptions, keyof typeof SENDING_DEFAULTS> {
  readonly id: string;
  readonly tenant_id: string;
  readonly environment: Environment;
  readonly enabled: boolean;
  /** Goes up whenever the endpoint gets another URL or is enabled again. */
  readonly epoch: number;
  /** The version of its stream. It is null if only an older release has written the endpoint. */
  readonly version: number | null;
  readonly profile: string;
  readonly sealed_url: string;
  /** The part of the URL that may be stored in the clear. */
  readonly url_without_query: string;
  readonly sealed_secret: string;
  /** The secret before the last roll, while it still signs. */
  readonly sealed_previous_secret: string | null;
}

/** A row of `ENDPOINTS_FOR_SENDING` as `to_json` gives it. Pass it to `toEndpointForSending` before reading it. */
export interface SendingRow {
  readonly more_options: object | null;
}

/**
 * The view of endpoints for statements that must read one in the same snapshot as their own rows. Of the options,
 * `sealed_headers`, `retry_schedule`, `timeout_seconds`, `ordered`, `rate_limit` and `max_concurrency` are columns. All
 * later ones are keys of the jsonb column `more_options`, which lacks those that have their default.
 */
export const ENDPOINTS_FOR_SENDING = 'subscriptions.published_targets';

const READ_FOR_SENDING = statement<{ endpoint: SendingRow }>(
  'read-endpoint-for-sending',
  `SELECT to_json(endpoint) AS endpoint FROM ${ENDPOINTS_FOR_SENDING} endpoint WHERE id = $1`,
);

/** Puts the options that have no column beside the others, and gives each that is missing its default. */
export function toEndpointForSending({ more_options, ...columns }: SendingRow): EndpointForSending {
  return { ...SENDING_DEFAULTS, ...more_options, ...columns } as EndpointForSending;
}

/** Gives undefined if the endpoint has been deleted, or belongs to another realm. */
export async function readEndpointForSending(
  session: Session,
  realm: Realm,
  id: string,
): Promise<EndpointForSending | undefined> {
  const [row] = await session.run(READ_FOR_SENDING, [id]);
  const endpoint = row && toEndpointForSending(row.endpoint);
  const isTheirs = endpoint?.tenant_id === realm.tenantId && endpoint.environment === realm.environment;
  return isTheirs ? endpoint : undefined;
}
