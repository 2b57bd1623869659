import { Refusal } from '@aviso/contracts';
import type { IncomingRecord } from '@aviso/kafka';
import {
  adoptRedrives,
  findRedrivenAs,
  findRedrives,
  type Likeness,
  likenessOf,
  type Redrive,
} from '@aviso/ledger-intake';
import { Database } from '@aviso/postgres';
import { SchemaRegistry } from '@aviso/schema-registry';
import { Skipped } from '@aviso/sources';
import { Injectable } from '@nestjs/common';
import { type LocatedRecord, readRecord } from '../sources/records/read-record';
import { provenanceOf } from '../sources/source-rejection';
import { Sources } from '../sources/sources';
import { contentDigestOf, fingerprintOf, originalOf } from './rejected-copy';

/** It decodes nothing. Waiting for the real one would keep the admin from the records while the registry is down. */
const NO_REGISTRY = new SchemaRegistry(undefined);

/** What a rejected record's redrive is found by. */
export interface Trace {
  readonly fingerprint: string;
  /** Of the event that the record gives unchanged, if it gives one. */
  readonly likeness?: Likeness;
}

/** Says which rejected records have become events. */
@Injectable()
export class RedriveMarks {
  constructor(
    private readonly database: Database,
    private readonly sources: Sources,
  ) {}

  async traceOf({ partition, record: copy }: LocatedRecord): Promise<Trace> {
    const fingerprint = fingerprintOf(copy);
    const { sourceName } = provenanceOf(copy);
    const source = sourceName === null ? undefined : this.sources.named(sourceName);
    if (sourceName !== null && !source) return { fingerprint };
    const reading = await readRecord(NO_REGISTRY, { partition, record: originalOf(copy) }, source);
    if (reading instanceof Refusal || reading instanceof Skipped) return { fingerprint };
    return { fingerprint, likeness: likenessOf(reading, { fingerprint, digest: contentDigestOf(copy) }) };
  }

  /** Tells the records that became the event with this id, or events of the tenant with this id. */
  async redrivenAs(id: string): Promise<(copy: IncomingRecord) => boolean> {
    const fingerprints = await findRedrivenAs(this.database, id);
    return (copy) => fingerprints.size > 0 && fingerprints.has(fingerprintOf(copy));
  }

  /** The redrives of those records that have had one, by fingerprint. */
  async find(traces: readonly Trace[]): Promise<Map<string, Redrive>> {
    const fingerprints = traces.map(({ fingerprint }) => fingerprint);
    const marked = await findRedrives(this.database, fingerprints);
    const unmarked = traces.flatMap(({ fingerprint, likeness }) =>
      likeness && !marked.has(fingerprint) ? likeness : [],
    );
    if (unmarked.length === 0) return marked;
    await adoptRedrives(this.database, unmarked);
    return findRedrives(this.database, fingerprints);
  }
}
