import { auditActorOf, type Caller } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { Refusal } from '@aviso/contracts';
import { type IncomingRecord, Kafka, type TopicBrowser } from '@aviso/kafka';
import { pageSize, readCursor, writeCursor } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import type { LocatedRecord } from '../sources/records/read-record';
import { provenanceOf } from '../sources/source-rejection';
import { Sources } from '../sources/sources';
import { correctionFrom } from './correction';
import { type Labels, labelsOf, NO_LABELS } from './labels';
import { newestFirst } from './newest-first';
import { type Detail, IN_LIST, presentContent, presentEvent, type RecordContent, WHOLE } from './present';
import { mentions } from './record-search';
import { RedriveMarks, type Trace } from './redrive-marks';
import { Redriver } from './redriver';
import { fingerprintOf } from './rejected-copy';
import type {
  RecordCorrection,
  RedrivenEvent,
  RejectedQuery,
  RejectedRecord,
  RejectedRecordPage,
} from './shapes';

const ID = /^(\d{1,5})-(\d{1,15})$/;
/** For each partition in order, the offset before which the list goes on. */
const CURSOR = /^\d{1,15}(,\d{1,15})*$/;
/** Kafka has no index, so a search reads records whole. One request stops reading at the first of these limits. */
const SEARCH = { records: 5_000, bytes: 32 * 2 ** 20, ms: 5_000 };

interface Summary {
  readonly content: RecordContent;
  readonly trace: Trace;
}

/** The rejected topic, as the admin sees it. */
@Injectable()
export class RejectedRecords {
  constructor(
    private readonly kafka: Kafka,
    private readonly redriver: Redriver,
    private readonly marks: RedriveMarks,
    private readonly sources: Sources,
    private readonly clock: Clock,
  ) {}

  /** Newest first. */
  async page(query: RejectedQuery): Promise<RejectedRecordPage> {
    const before = readCursor(query, CURSOR)?.split(',').map(Number) ?? [];
    const wanted = query.q?.trim();
    const endMs = this.clock.monotonicMs() + SEARCH.ms;
    const isSpent = (records: number, bytes: number): boolean =>
      records >= SEARCH.records || bytes >= SEARCH.bytes || this.clock.monotonicMs() >= endMs;
    const isWanted = wanted ? await this.searchFor(wanted) : () => true;
    const pick = async (located: LocatedRecord): Promise<Summary | undefined> =>
      isWanted(located.record) ? this.summarise(located, IN_LIST) : undefined;
    const { items, rest } = await this.browse((topic) =>
      newestFirst(topic, { before, size: pageSize(query), pick, isSpent: wanted ? isSpent : undefined }),
    );
    return {
      data: await this.withEvents(items),
      next_cursor: rest ? writeCursor(rest.before.join()) : null,
      searched_to: rest && wanted ? new Date(rest.reachedMs) : null,
    };
  }

  async read(id: string): Promise<RejectedRecord> {
    const [record] = await this.withEvents([await this.summarise(await this.find(id), WHOLE)]);
    return record as RejectedRecord;
  }

  /** Takes the record in again, with `value` in the place of its own unless that is empty. */
  async redrive(caller: Caller, id: string, value: Buffer): Promise<RedrivenEvent> {
    const correction = value.length > 0 ? { value } : {};
    return presentEvent(await this.redriver.redrive(auditActorOf(caller), await this.find(id), correction));
  }

  async correct(caller: Caller, id: string, body: RecordCorrection): Promise<RedrivenEvent> {
    const correction = correctionFrom(body);
    const located = await this.find(id);
    // A topic that is made anew gives the id to another record, which this correction was not written for.
    if (body.fingerprint && body.fingerprint !== fingerprintOf(located.record))
      throw Refusal.notFound('rejected record');
    return presentEvent(await this.redriver.redrive(auditActorOf(caller), located, correction));
  }

  private async searchFor(text: string): Promise<(copy: IncomingRecord) => boolean> {
    const becameIt = await this.marks.redrivenAs(text);
    return (copy) => mentions(copy, () => this.labelsOf(copy), text) || becameIt(copy);
  }

  private async summarise(located: LocatedRecord, detail: Detail): Promise<Summary> {
    const content = presentContent(located, this.labelsOf(located.record), detail);
    return { content, trace: await this.marks.traceOf(located) };
  }

  private async withEvents(summaries: readonly Summary[]): Promise<RejectedRecord[]> {
    const marks = await this.marks.find(summaries.map(({ trace }) => trace));
    return summaries.map(({ content, trace: { fingerprint } }) => {
      const mark = marks.get(fingerprint);
      return { ...content, fingerprint, event: mark ? presentEvent(mark) : null };
    });
  }

  private labelsOf(copy: IncomingRecord): Labels {
    const { sourceName } = provenanceOf(copy);
    if (sourceName === null) return labelsOf(copy, undefined);
    const source = this.sources.named(sourceName);
    return source ? labelsOf(copy, source) : NO_LABELS;
  }

  private async find(id: string): Promise<LocatedRecord> {
    const [, partition = -1, offset = 0] = ID.exec(id)?.map(Number) ?? [];
    const record = await this.browse(async (topic) => {
      const extent = (await topic.extents()).find((each) => each.partition === partition);
      if (!extent || offset < extent.start || offset >= extent.end) return undefined;
      return (await topic.read({ partition, start: offset, end: offset + 1 }).next()).value as
        IncomingRecord | undefined;
    });
    if (!record) throw Refusal.notFound('rejected record');
    return { partition, record };
  }

  private browse<Result>(work: (topic: TopicBrowser) => Promise<Result>): Promise<Result> {
    return this.kafka.browse('events.rejected', work).catch((error: unknown) => {
      throw new Refusal('unavailable', 'unavailable', `Kafka cannot be read: ${(error as Error).message}`);
    });
  }
}
