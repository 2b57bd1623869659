import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** The most chunks that are under way at once. It stands for TCP's window. */
const WINDOW = 64;
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

/**
 * Gives each chunk `delayMs` after it came. From the first delay on it reads ahead, so that the delays of chunks overlap as
 * they do on a long cable. Until then it reads only as fast as it is read.
 */
export async function* delayed(source: AsyncIterable<Buffer>, delayMs: () => number): AsyncGenerator<Buffer> {
  const stamped = (async function* () {
    for await (const chunk of source) yield { chunk, dueAtMs: performance.now() + delayMs() };
  })();
  let next = await stamped.next();
  for (; !next.done && delayMs() === 0; next = await stamped.next()) yield next.value.chunk;
  if (next.done) return;

  const underWay = Readable.from(stamped, { highWaterMark: WINDOW });
  underWay.unshift(next.value);
  for await (const { chunk, dueAtMs } of underWay as AsyncIterable<typeof next.value>) {
    await until(dueAtMs);
    yield chunk;
  }
}

/** A timer can be off by a millisecond, which is a fifth of a short round trip. The last of the wait therefore blocks. */
async function until(atMs: number): Promise<void> {
  const coarseMs = Math.floor(atMs - performance.now() - 0.5);
  if (coarseMs > 0) await sleep(coarseMs);
  Atomics.wait(NEVER_NOTIFIED, 0, 0, Math.max(0, atMs - performance.now()));
}
