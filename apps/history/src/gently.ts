import type { Clock } from '@aviso/clock';

/** Rests for as long as the step took, so that the slower the database gets, the less background work asks of it. */
export async function gently(clock: Clock, step: () => Promise<boolean>): Promise<boolean> {
  const startedAtMs = clock.monotonicMs();
  const more = await step();
  if (more) await clock.sleep(clock.monotonicMs() - startedAtMs);
  return more;
}
