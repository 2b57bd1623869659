import type { AnyTopic, IncomingRecord, Kafka } from '@aviso/kafka';
import { contentDigestOf } from '../rejected/rejected-copy';
import { provenanceOf } from '../sources/source-rejection';
import { readInChunks } from './read-in-chunks';

/**
 * The records that have been rejected. A replay skips these: one that the admin has redriven is an event under another
 * id by now, and taking it in again would send it twice.
 *
 * A record is known by its place and its content, because a topic that is made again reuses offsets. One that was not
 * kept whole is known by its place alone.
 */
export class PastRejections {
  private readonly known = new Set<string>();

  static async read(kafka: Kafka): Promise<PastRejections> {
    const rejections = new PastRejections();
    for (const extent of await kafka.browse('events.rejected', (browser) => browser.extents())) {
      for await (const chunk of readInChunks(kafka, 'events.rejected', extent))
        for (const copy of chunk) rejections.add(copy);
    }
    return rejections;
  }

  has(topic: AnyTopic, partition: number, record: IncomingRecord): boolean {
    const place = `${topic}/${partition}/${record.offset}`;
    return this.known.has(place) || this.known.has(`${place} ${contentDigestOf(record)}`);
  }

  private add(copy: IncomingRecord): void {
    const { sourceName, place: written } = provenanceOf(copy);
    const place = sourceName === null ? written : `provider:${written}`;
    this.known.add(copy.headers['aviso-truncated'] ? place : `${place} ${contentDigestOf(copy)}`);
  }
}
