import type { Environment, Realm } from '@aviso/contracts';
import { type Session, statement } from '@aviso/database';
import type { Filter } from '@aviso/patterns';

/** An enabled endpoint, as matching sees it. */
export interface Subscriber {
  readonly id: string;
  readonly events: readonly string[];
  readonly filter: Filter | null;
  readonly ordered: boolean;
}

/** An endpoint, as an attempt needs it: a row of the view `DESTINATIONS`. Sealed values open with the vault. */
export interface Destination {
  readonly id: string;
  readonly tenant_id: string;
  readonly environment: Environment;
  readonly enabled: boolean;
  /** Goes up whenever the endpoint gets another URL or is enabled again. */
  readonly epoch: number;
  readonly profile: string;
  readonly sealed_url: string;
  readonly sealed_secret: string;
  /** The secret before the last roll, while it still signs. */
  readonly sealed_previous_secret: string | null;
  /** A JSON object, once opened. */
  readonly sealed_headers: string | null;
  readonly retry_schedule: readonly string[] | null;
  readonly timeout_seconds: number;
  readonly ordered: boolean;
  readonly rate_limit: number | null;
  readonly max_concurrency: number | null;
}

/** For statements that must read an endpoint in the same instant as their own rows. */
export const DESTINATIONS = 'subscriptions.published_destinations';

/** The same endpoints as people see them: `id`, `tenant_id`, `environment`, `url` without its query, `enabled`, `epoch`. */
export const ADDRESSES = 'subscriptions.published_addresses';

const READ_REVISIONS = statement<{ revision: number }>(
  'read-revisions',
  `SELECT coalesce((SELECT revision FROM subscriptions.published_revisions
                    WHERE tenant_id = realm.tenant_id AND environment = realm.environment), 0)::float8 AS revision
   FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS realm (tenant_id, environment, rank)
   ORDER BY rank`,
);

const READ_SUBSCRIBERS = statement<Subscriber>(
  'read-subscribers',
  `SELECT id, events, filter, ordered FROM subscriptions.published_subscribers
   WHERE tenant_id = $1 AND environment = $2`,
);

const READ_DESTINATION = statement<{ destination: Destination }>(
  'read-destination',
  `SELECT to_json(destination) AS destination FROM ${DESTINATIONS} destination WHERE id = $1`,
);

/** For each realm, a number that changes with any of its endpoints and never comes back; 0 only if it has none. */
export async function readRevisions(session: Session, realms: readonly Realm[]): Promise<number[]> {
  const rows = await session.run(READ_REVISIONS, [
    realms.map((realm) => realm.tenantId),
    realms.map((realm) => realm.environment),
  ]);
  return rows.map((row) => row.revision);
}

export function readSubscribers(session: Session, realm: Realm): Promise<Subscriber[]> {
  return session.run(READ_SUBSCRIBERS, [realm.tenantId, realm.environment]);
}

export async function readDestination(
  session: Session,
  realm: Realm,
  id: string,
): Promise<Destination | undefined> {
  const destination = (await session.run(READ_DESTINATION, [id]))[0]?.destination;
  const isTheirs = destination?.tenant_id === realm.tenantId && destination.environment === realm.environment;
  return isTheirs ? destination : undefined;
}
