import type { TopicBrowser } from '@aviso/kafka';
import type { LocatedRecord } from '../sources/records/read-record';

/** Kafka reads only forwards, so a partition is read backwards in steps. A search sizes them to about this. */
const STEP_BYTES = 2 * 2 ** 20;
const FIRST_SEARCH_STEP = 5;
const LONGEST_STEP = 500;

export interface Walk<Item> {
  /** For each partition in order, the offset before which to start. */
  readonly before: readonly number[];
  readonly size: number;
  /** What to keep of a record, or nothing if it is not wanted. Records can be too large to keep whole. */
  readonly pick: (located: LocatedRecord) => Promise<Item | undefined>;
  /** Asked before each further read, with how much has been read. Without it, the walk goes on until the page is full. */
  readonly isSpent?: (records: number, bytes: number) => boolean;
}

export interface Walked<Item> {
  readonly items: Item[];
  /** Where to go on, and the time of the last record that was looked at. Absent once no record is left. */
  readonly rest?: { readonly before: number[]; readonly reachedMs: number };
}

interface Tail<Item> {
  readonly partition: number;
  readonly start: number;
  /** The offsets from here on have been read. */
  readFrom: number;
  step: number;
  /** Read and not yet passed, oldest first. */
  readonly waiting: { offset: number; atMs: number; item: Item | undefined }[];
}

/** Merges a topic's partitions from their ends. */
export async function newestFirst<Item>(
  topic: Pick<TopicBrowser, 'extents' | 'read'>,
  { before, size, pick, isSpent }: Walk<Item>,
): Promise<Walked<Item>> {
  const tails = (await topic.extents())
    .sort((one, other) => one.partition - other.partition)
    .map(({ partition, start, end }): Tail<Item> => {
      const readFrom = Math.min(end, before[partition] ?? Infinity);
      return { partition, start, readFrom, step: isSpent ? FIRST_SEARCH_STEP : size, waiting: [] };
    });
  let [records, bytes] = [0, 0];

  async function readStep(tail: Tail<Item>): Promise<void> {
    const { partition, readFrom: end, waiting } = tail;
    const bytesBefore = bytes;
    tail.readFrom = Math.max(tail.start, end - tail.step);
    for await (const record of topic.read({ partition, start: tail.readFrom, end })) {
      records += 1;
      bytes += record.value?.length ?? 0;
      const item = await pick({ partition, record });
      waiting.push({ offset: Number(record.offset), atMs: record.timestampMs, item });
    }
    // A step grows only gradually, since a few small records say little about those before them.
    const fitting = Math.ceil((STEP_BYTES * tail.step) / (bytes - bytesBefore + 1));
    if (isSpent) tail.step = Math.min(fitting, 4 * tail.step, LONGEST_STEP);
  }

  const items: Item[] = [];
  const newestMs = ({ waiting }: Tail<Item>): number => waiting.at(-1)?.atMs ?? -Infinity;
  let reachedMs: number | undefined;
  while (items.length < size) {
    // No record is known to be the newest while a partition that has more shows none.
    const dry = tails.find(({ waiting, readFrom, start }) => waiting.length === 0 && readFrom > start);
    if (dry && reachedMs !== undefined && isSpent?.(records, bytes)) break;
    if (dry) {
      await readStep(dry);
      continue;
    }
    const next = tails.reduce((one, other) => (newestMs(other) > newestMs(one) ? other : one)).waiting.pop();
    if (!next) break;
    reachedMs = next.atMs;
    if (next.item !== undefined) items.push(next.item);
  }

  const endOf = ({ waiting, readFrom }: Tail<Item>): number => (waiting.at(-1)?.offset ?? readFrom - 1) + 1;
  if (reachedMs === undefined || tails.every((tail) => endOf(tail) <= tail.start)) return { items };
  return { items, rest: { before: tails.map(endOf), reachedMs } };
}
