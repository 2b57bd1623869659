import { setTimeout as sleep } from 'node:timers/promises';

/** The most chunks that are under way at once. It stands for TCP's window. */
const WINDOW = 256;

interface Arrival {
  readonly result: IteratorResult<Buffer>;
  readonly dueAtMs: number;
}

/**
 * Gives each chunk, and the end, `delayMs` after it came. While there is a delay it reads ahead, so that the delays of
 * chunks overlap as they do on a long cable. With none it reads only as fast as it is read.
 */
export async function* delayed(source: AsyncIterable<Buffer>, delayMs: () => number): AsyncGenerator<Buffer> {
  const chunks = source[Symbol.asyncIterator]();
  const underWay: Promise<Arrival>[] = [];
  for (;;) {
    while (underWay.length < (delayMs() > 0 ? WINDOW : 1)) {
      const arrival = chunks.next().then((result) => ({ result, dueAtMs: performance.now() + delayMs() }));
      // A failure is met below, when its turn comes.
      arrival.catch(() => undefined);
      underWay.push(arrival);
    }
    const { result, dueAtMs } = await (underWay.shift() as Promise<Arrival>);
    if (dueAtMs > performance.now()) await sleep(Math.round(dueAtMs - performance.now()));
    if (result.done) return;
    yield result.value;
  }
}
