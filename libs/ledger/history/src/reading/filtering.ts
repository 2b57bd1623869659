import { setImmediate as nextLoop } from 'node:timers/promises';

const FILTERING_MS = 5;

/**
 * Gives a function to await after each use of a filter. Large events or a long filter take a long time, so every few
 * milliseconds it lets the process serve requests.
 */
export function filteringPauses(): () => Promise<void> {
  let pauseAtMs = performance.now() + FILTERING_MS;
  return async () => {
    if (performance.now() < pauseAtMs) return;
    await nextLoop();
    pauseAtMs = performance.now() + FILTERING_MS;
  };
}
