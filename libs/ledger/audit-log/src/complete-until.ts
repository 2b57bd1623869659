import { onlyRow, type Session, unprepared } from '@aviso/postgres';

/** A transaction locks the table for writing before it reads the time for an entry, and keeps that lock until it ends. */
const READ_COMPLETE_UNTIL = unprepared<{ time: Date }>(
  `SELECT date_trunc('milliseconds', least(statement_timestamp(), min(xact_start))) AS time
   FROM pg_locks JOIN pg_stat_activity USING (pid)
   WHERE relation = 'audit.entries'::regclass AND mode = 'RowExclusiveLock' AND datname = current_database()`,
);

/**
 * A time before which no more entries will appear. An entry shows only when its change commits, which can be after newer
 * ones have shown, so a collector that went on from the newest entry it had seen would miss it. Ask before reading entries.
 */
export async function readCompleteUntil(session: Session): Promise<Date> {
  return onlyRow(await session.run(READ_COMPLETE_UNTIL)).time;
}
