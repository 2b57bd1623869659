import { groupBy } from '@aviso/batching';
import type { Realm } from '@aviso/contracts';
import { ENDPOINTS_FOR_MAIL } from '@aviso/directory';
import { findFeed, type NewsKind } from '@aviso/ledger-core';
import { type Database, unprepared } from '@aviso/postgres';
import { type MissedCount, surveyMissed } from '../missed/survey';
import { LAST_FAILURE } from '../reading/last-failure.sql';
import type { MailItem } from './lease';

/** A longer backlog is given as "at least" this, so that a message costs little whatever the queue holds. */
export const MOST_PENDING_COUNTED = 1_000;
const EXPIRY_IS_NEAR_MS = 30 * 86_400_000;
const CERTIFICATE_OPTIONS = ['client_certificate', 'trusted_ca'] as const;

/**
 * How an endpoint is now.
 * - `failing` has been announced by an operational event, so its end will be too.
 * - `unsteady` has failed at its latest attempt, but not for long enough to be announced.
 * - `untried` was failing, has since been enabled or given another URL, and has had no attempt after that.
 * - `working` is none of those.
 */
export type EndpointCondition = 'disabled' | 'failing' | 'unsteady' | 'untried' | 'working';

interface Situation {
  readonly id: string;
  readonly description: string | null;
  readonly url: string;
  readonly condition: EndpointCondition;
  readonly disabledReason: string | null;
  readonly failingSince: Date | null;
  /** Of the latest failed attempt, if it got an HTTP answer. */
  readonly statusCode: number | null;
  readonly pending: number;
}

/** What has happened to an endpoint since the last message, and how it is now. */
export interface DigestEntry extends Situation {
  readonly news: Readonly<Partial<Record<NewsKind, number>>>;
  /** The certificates in the news that have not been replaced since. */
  readonly expiring: readonly { option: (typeof CERTIFICATE_OPTIONS)[number]; at: Date; isOver: boolean }[];
  readonly missed: Pick<MissedCount, 'since' | 'complete'> & { readonly count: number };
}

const READ_SITUATIONS = unprepared<Situation & { expiries: Record<string, string> | null; now: Date }>(
  `SELECT id, description, url, disabled_reason AS "disabledReason", expiries, now(), since AS "failingSince",
          status_code AS "statusCode",
          CASE WHEN disabled_reason IS NOT NULL THEN 'disabled'
               WHEN failing.epoch IS NULL THEN 'working'
               WHEN failing.epoch <> endpoint.epoch THEN 'untried'
               WHEN EXISTS (SELECT FROM ledger.announced_failing WHERE endpoint_id = endpoint.id) THEN 'failing'
               ELSE 'unsteady' END AS condition,
          (SELECT count(*)::integer FROM (
             SELECT FROM ledger.queue WHERE endpoint_id = endpoint.id LIMIT ${MOST_PENDING_COUNTED}
           ) counted) AS pending
   FROM ${ENDPOINTS_FOR_MAIL} endpoint
   LEFT JOIN ledger.failing_endpoints failing ON failing.endpoint_id = id
   LEFT JOIN LATERAL (${LAST_FAILURE}) cause ON failing.endpoint_id IS NOT NULL
   WHERE tenant_id = $1 AND environment = $2 AND id = ANY ($3) ORDER BY id`,
);

/**
 * Joins a mailbox's items to the present state of their endpoints. The items say only which endpoints to speak of, since
 * they may have waited for hours. An endpoint is left out if it has been deleted, or if there is nothing left to say of it.
 */
export async function readDigest(
  database: Database,
  realm: Realm,
  items: readonly MailItem[],
): Promise<DigestEntry[]> {
  const byEndpoint = groupBy(items, ({ endpointId }) => endpointId);
  const ids = [...byEndpoint.keys()];
  const feed = await findFeed(database, realm);
  const only = ids.length === 1 ? ids[0] : undefined;
  const counts = feed ? await database.unitOfWork((unit) => surveyMissed(unit, feed, only)) : [];
  const situations = await database.planned.run(READ_SITUATIONS, [realm.tenantId, realm.environment, ids]);

  return situations
    .map(({ expiries, now, ...situation }): DigestEntry => {
      const own = byEndpoint.get(situation.id) ?? [];
      const news = Object.fromEntries(own.map(({ kind, count }) => [kind, count]));
      const expiring = CERTIFICATE_OPTIONS.flatMap((option) => {
        const at = new Date(expiries?.[option] ?? NaN);
        const isNear = at.getTime() <= now.getTime() + EXPIRY_IS_NEAR_MS;
        return news[option] && isNear ? [{ option, at, isOver: at <= now }] : [];
      });
      const found = counts.find(({ endpoint_id }) => endpoint_id === situation.id);
      const { failed = 0, unsent = 0, since = null, complete = true } = found ?? {};
      return { ...situation, news, expiring, missed: { count: failed + unsent, since, complete } };
    })
    .filter(isWorthTelling);
}

/** Deliveries that were given up are no news once they have been resent, or if they were tests. */
function isWorthTelling({ news, expiring, missed, condition }: DigestEntry): boolean {
  if (news.failing || news.recovered || expiring.length > 0) return true;
  if (news.disabled && condition !== 'working') return true;
  return Boolean(news.given_up || news.disabled) && (missed.count > 0 || !missed.complete);
}
