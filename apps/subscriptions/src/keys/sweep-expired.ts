import { type Database, unprepared } from '@aviso/postgres';

/** A session is left until its links have gone, because deleting them with it would wait for their locks. */
const SWEEP = unprepared(
  `DELETE FROM subscriptions.keys WHERE id = ANY (ARRAY(
     SELECT id FROM subscriptions.keys expired
     WHERE expires_at < $1 AND NOT EXISTS (SELECT FROM subscriptions.keys link WHERE link.staff_key_id = expired.id)
     FOR UPDATE SKIP LOCKED))`,
);

/**
 * Deletes the panel links and sessions that have expired. They are everybody's, so it runs outside the caller's transaction
 * and passes over locked rows. Otherwise one frozen process would keep all others from making a link or signing in.
 */
export async function sweepExpired(database: Database, now: Date): Promise<void> {
  await database.planned.run(SWEEP, [now]);
}
