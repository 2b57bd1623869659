import type { Clock } from '@aviso/clock';

/** A service that is stopping waits for the rest, and a step that waited for the archive's store may have taken minutes. */
const LONGEST_REST_MS = 2_000;

/** Rests for as long as the step took, so that the slower the database gets, the less background work asks of it. */
export async function gently(clock: Clock, step: () => Promise<boolean>): Promise<boolean> {
  const startedAtMs = clock.monotonicMs();
  const more = await step();
  if (more) await clock.sleep(Math.min(clock.monotonicMs() - startedAtMs, LONGEST_REST_MS));
  return more;
}
