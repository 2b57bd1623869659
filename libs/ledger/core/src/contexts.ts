import { hash } from 'node:crypto';
import type { AttemptContext } from '@aviso/evidence';

/** A context's row is written again once it is this old, and not for every attempt that uses it. */
const REFRESHED_AFTER = `interval '1 hour'`;
/** A context is kept this long after the time in its row. It covers `REFRESHED_AFTER`, and a clock that is set back. */
const MARGIN = `interval '1 day'`;

/**
 * The 32 hex digits of a context's id. With fewer, a tenant could find two URLs that share an id, and so have an attempt
 * show one that it did not go to.
 */
export function contextIdOf({ url, profileJson, templateJson, chat }: AttemptContext): string {
  return hash('sha256', JSON.stringify([url, profileJson, templateJson, chat])).slice(0, 32);
}

/**
 * A statement that makes sure of the contexts that the query `used` gives, as `feed_id` and `context_id` in hex. `contents`
 * is a jsonb object with each `AttemptContext` under its id. A row that is fresh is neither written nor locked.
 */
export function keepContexts(used: string, contents: string): string {
  return `
    INSERT INTO ledger.contexts (feed_id, id, used_at, url, profile_json, template_json, chat)
    SELECT feed_id, context_id::uuid, now(), content.*
    FROM (SELECT DISTINCT feed_id, context_id FROM (${used}) each_use) used,
         jsonb_to_record(${contents} -> context_id) AS content (url text, "profileJson" text, "templateJson" text, chat text)
    WHERE (SELECT used_at > now() - ${REFRESHED_AFTER} FROM ledger.contexts
           WHERE feed_id = used.feed_id AND id = used.context_id::uuid) IS NOT TRUE
    ORDER BY 1, 2
    ON CONFLICT (feed_id, id) DO UPDATE SET used_at = excluded.used_at`;
}

/**
 * SQL that follows `FROM`, for a feed's contexts that no attempt needs. An event is accepted before its attempts are made,
 * so a context that was last used before the oldest event came has none left.
 *
 * Deleting these cannot race with `keepContexts`. A row that it takes for fresh is too young to be here, and it locks and
 * renews any other, which a deletion then looks at again.
 */
export function unusedContexts(feedId: string, cutoff: string): string {
  return `ledger.contexts WHERE feed_id = ${feedId} AND used_at + ${MARGIN} < least(
    ${cutoff}, (SELECT accepted_at FROM ledger.events WHERE feed_id = ${feedId} ORDER BY position LIMIT 1)
  )`;
}
