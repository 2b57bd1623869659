import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, type TopicBrowser } from '@aviso/kafka';
import { Injectable } from '@nestjs/common';
import { provenanceOf } from '../source-rejection';
import type { SourceRejections } from './shapes';

/** Counting a record means fetching it whole, so only the newest of each partition are counted. */
const MOST_COUNTED = 1_000;
/** A request waits only this long for Kafka. The count goes on, and a later request gets it. */
const PATIENCE_MS = 3_000;

interface Rejection {
  readonly offset: number;
  readonly sourceName: string | null;
  readonly atMs: number;
}

interface Tail {
  readonly rejections: readonly Rejection[];
  readonly end: number;
  readonly isWhole: boolean;
}

/**
 * Counts each source's records on the rejected topic, which is the same for every replica and after every restart. It
 * reads only when asked, and only what is new since then.
 */
@Injectable()
export class RejectionTally {
  private readonly tails = new Map<number, Tail>();
  private catchingUp: Promise<boolean> | undefined;

  constructor(private readonly kafka: Kafka) {}

  /** Gives a count for each name, or nothing if the topic could not be read in time. */
  async count(sourceNames: readonly string[]): Promise<SourceRejections[] | undefined> {
    this.catchingUp ??= this.kafka
      .browse('events.rejected', (topic) => this.catchUp(topic))
      .then(
        () => true,
        () => false,
      )
      .finally(() => (this.catchingUp = undefined));
    const isCurrent = await Promise.race([this.catchingUp, sleep(PATIENCE_MS, false, { ref: false })]);
    return isCurrent ? sourceNames.map((name) => this.countOf(name)) : undefined;
  }

  private async catchUp(topic: TopicBrowser): Promise<void> {
    const extents = await topic.extents();
    for (const partition of this.tails.keys()) if (partition >= extents.length) this.tails.delete(partition);
    for (const { partition, start, end } of extents) {
      const first = Math.max(start, end - MOST_COUNTED);
      const last = this.tails.get(partition);
      const isKept = last && last.end <= end && (await stillHolds(topic, partition, first, last));
      const known = isKept ? last : { rejections: [], end: first };
      const rejections = known.rejections.filter(({ offset }) => offset >= first);
      for await (const record of topic.read({ partition, start: Math.max(first, known.end), end })) {
        const { sourceName } = provenanceOf(record);
        rejections.push({ offset: Number(record.offset), sourceName, atMs: record.timestampMs });
      }
      this.tails.set(partition, { rejections, end, isWhole: first === start });
    }
  }

  private countOf(name: string): SourceRejections {
    const tails = [...this.tails.values()];
    const own = tails.flatMap(({ rejections }) => rejections.filter(({ sourceName }) => sourceName === name));
    return {
      count: own.length,
      is_exact: tails.every(({ isWhole }) => isWhole),
      last_at:
        own.length === 0 ? null : new Date(own.reduce((newest, { atMs }) => Math.max(newest, atMs), 0)),
    };
  }
}

/** A topic that was made anew may have grown past its old end. The newest record that was counted then differs. */
async function stillHolds(
  topic: TopicBrowser,
  partition: number,
  first: number,
  tail: Tail,
): Promise<boolean> {
  const newest = tail.rejections.at(-1);
  if (!newest || newest.offset < first) return false;
  for await (const record of topic.read({ partition, start: newest.offset, end: newest.offset + 1 }))
    return record.timestampMs === newest.atMs;
  return false;
}
