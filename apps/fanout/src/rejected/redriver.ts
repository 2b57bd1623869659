import type { AuditActor } from '@aviso/audit-log';
import { Refusal } from '@aviso/contracts';
import type { IncomingRecord } from '@aviso/kafka';
import { isRedrivenAlready, type NewEvent, type Redrive } from '@aviso/ledger-intake';
import { RegistryUnavailable, SchemaRegistry } from '@aviso/schema-registry';
import { Skipped, type Source } from '@aviso/sources';
import { Injectable } from '@nestjs/common';
import { Intake } from '../intake/intake';
import { type LocatedRecord, readRecord } from '../sources/records/read-record';
import { provenanceOf } from '../sources/source-rejection';
import { Sources } from '../sources/sources';
import { applyCorrection, type Correction } from './correction';
import { RedriveMarks } from './redrive-marks';
import { contentDigestOf } from './rejected-copy';

/**
 * Takes a record of the rejected topic in again. A source's record goes through that source's present mapping.
 *
 * The ledger marks the record in the transaction that stores its event, and undoes that transaction if the record has a
 * mark by then. So neither a crash nor a second admin on another fan-out can make it two events.
 */
@Injectable()
export class Redriver {
  constructor(
    private readonly intake: Intake,
    private readonly sources: Sources,
    private readonly registry: SchemaRegistry,
    private readonly marks: RedriveMarks,
  ) {}

  /** The same correction gets the same answer again. Any other is refused once the record is an event. */
  async redrive(actor: AuditActor, located: LocatedRecord, correction: Correction): Promise<Redrive> {
    const record = applyCorrection(located.record, correction);
    const trace = await this.marks.traceOf(located);
    const redriveOf = { fingerprint: trace.fingerprint, digest: contentDigestOf(record) };
    const findMark = async (): Promise<Redrive | undefined> =>
      (await this.marks.find([trace])).get(trace.fingerprint);

    let mark = await findMark();
    if (!mark) {
      const event = await this.read({ ...located, record }, this.sourceOf(located.record));
      const auditEntry = {
        actor,
        action: 'rejected_record.redriven',
        target: `${located.partition}-${located.record.offset}`,
        details: { corrected: redriveOf.digest !== contentDigestOf(located.record) },
      } as const;
      const refusal = await this.store({ ...event, redriveOf, auditEntry }, record);
      // A refusal may only mean that another admin's event took the id first, so the mark is what counts.
      mark = await findMark();
      if (!mark) throw refusal ?? notRedrivable('Its tenant was deleted meanwhile.');
    }
    if (mark.digest !== redriveOf.digest) throw alreadyRedriven(mark);
    return mark;
  }

  private async read(located: LocatedRecord, source: Source | undefined): Promise<NewEvent> {
    const reading = await readRecord(this.registry, located, source).catch((error: unknown) => {
      throw error instanceof RegistryUnavailable
        ? new Refusal('unavailable', 'unavailable', error.message)
        : error;
    });
    if (reading instanceof Refusal) throw reading;
    if (reading instanceof Skipped)
      throw notRedrivable(`Its source now skips the record: ${reading.reason}.`);
    return reading;
  }

  private async store(event: NewEvent, { headers }: IncomingRecord): Promise<Refusal | undefined> {
    try {
      const [result] = await this.intake.submitEach([event], () => headers.traceparent?.toString());
      return result instanceof Refusal ? result : undefined;
    } catch (error) {
      if (isRedrivenAlready(error)) return undefined;
      throw error;
    }
  }

  private sourceOf(rejected: IncomingRecord): Source | undefined {
    const { sourceName } = provenanceOf(rejected);
    if (sourceName === null) return undefined;
    const source = this.sources.named(sourceName);
    if (!source) throw notRedrivable(`AVISO_SOURCES_FILE no longer has a source named ${sourceName}.`);
    // The mapping would find no key or headers, and could make an event that lacks its id or its subject.
    if (rejected.headers['aviso-truncated'])
      throw notRedrivable('The record was too large to be kept whole. Publish its event anew.');
    return source;
  }
}

function notRedrivable(detail: string): Refusal {
  return new Refusal('conflict', 'not_redrivable', detail);
}

function alreadyRedriven({ eventId }: Redrive): Refusal {
  const detail = `The record has already become the event ${eventId}, with other content. Nothing was published now.`;
  return new Refusal('conflict', 'already_redriven', detail);
}
