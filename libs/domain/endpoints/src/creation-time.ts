import { parseTimeMs, Refusal } from '@aviso/contracts';

/** The clock of the system that something is moved in from may be a little ahead of Aviso's. */
const CLOCK_SKEW_MS = 5 * 60_000;

/** Reads the time at which another system made an endpoint or a key. The text has passed `timeRule`. */
export function readCreationTime(text: string, nowMs: number): Date {
  const timeMs = Number(parseTimeMs(text));
  if (timeMs > 0 && timeMs <= nowMs + CLOCK_SKEW_MS) return new Date(timeMs);
  throw Refusal.invalid([{ field: 'created_at', message: 'must be between 1970 and now' }]);
}
