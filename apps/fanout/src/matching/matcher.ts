import { Batcher, flatten, groupBy } from '@aviso/batching';
import { type FieldFault, type Realm, realmKey } from '@aviso/contracts';
import { readBindings } from '@aviso/directory';
import {
  copyFor,
  type NewEvent,
  type Premise,
  type MatchedSubmission,
  type Submission,
} from '@aviso/ledger-intake';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import { Bindings } from '../schemas/bindings';
import { SchemaChecker } from '../schemas/schema-checker';
import { EndpointIndexes, type EndpointIndex } from './endpoint-indexes';
import { type Candidates, FilterTurns } from './filter-turns';

export interface Matches {
  readonly submissions: readonly MatchedSubmission[];
  readonly premises: readonly Premise[];
}

const NO_FAULTS: readonly FieldFault[] = [];

/** Finds each event's endpoints and its partner's, and checks it against its binding schema, before any lock is taken for it. */
@Injectable()
export class Matcher {
  private readonly filters = new FilterTurns();
  private bindings: Bindings | undefined;
  private readonly bindingReads = new Batcher<null, Bindings>({
    maxWeight: Infinity,
    run: async (waiting) => {
      const kept = this.bindings;
      const { revision, bindings } = await readBindings(this.database, kept?.premise.revision ?? undefined);
      const read = (this.bindings = bindings ? new Bindings(revision, bindings) : (kept as Bindings));
      return waiting.map(() => read);
    },
  });

  constructor(
    private readonly database: Database,
    private readonly indexes: EndpointIndexes,
    private readonly checker: SchemaChecker,
  ) {}

  /** Uses the endpoints and schemas that are kept in memory, unless it is told to read them `afresh`. */
  async match(submissions: readonly Submission[], { afresh }: { afresh: boolean }): Promise<Matches> {
    const events = flatten(submissions);
    const indexes = new Map<string, EndpointIndex>();
    await this.addIndexes(indexes, events, afresh);
    await this.addIndexes(indexes, partnersOf(indexes), afresh);
    const indexOf = (realm: Realm): EndpointIndex => indexes.get(realmKey(realm)) as EndpointIndex;
    const bindings = (afresh ? undefined : this.bindings) ?? (await this.bindingReads.add(null));
    const isBound = events.some((event) => bindings.schemaFor(event) !== undefined);
    const faults = isBound ? await this.faultsOf(events, bindings) : undefined;

    const candidates: Candidates[] = [];
    const matched = submissions.map((submission) =>
      submission.map((event) => {
        const index = indexOf(event);
        const copied = index.premise.partnerId && copyFor(index.premise.partnerId, event);
        const copy = copied ? { event: copied, endpoints: indexOf(copied).match(copied) } : undefined;
        const own = { event, endpoints: index.match(event), faults: faults?.get(event) ?? NO_FAULTS, copy };
        candidates.push(own);
        if (copy) candidates.push(copy);
        return own;
      }),
    );
    await this.filters.narrow(candidates);
    const premises = [bindings.premise];
    for (const { premise } of indexes.values()) premises.push(premise);
    return { submissions: matched, premises };
  }

  /** Adds the index of each realm that `indexes` lacks. Nearly every request finds them all in memory. */
  private async addIndexes(
    indexes: Map<string, EndpointIndex>,
    realms: readonly Realm[],
    afresh: boolean,
  ): Promise<void> {
    const reads: Promise<unknown>[] = [];
    for (const [key, [realm]] of groupBy(realms, realmKey)) {
      if (indexes.has(key)) continue;
      const kept = afresh ? undefined : this.indexes.kept(realm);
      if (kept) indexes.set(key, kept);
      else reads.push(this.indexes.read(realm).then((read) => indexes.set(key, read)));
    }
    if (reads.length > 0) await Promise.all(reads);
  }

  private async faultsOf(
    events: readonly NewEvent[],
    bindings: Bindings,
  ): Promise<Map<NewEvent, FieldFault[]>> {
    const faults = new Map<NewEvent, FieldFault[]>();
    const bound = events.flatMap((event) => {
      const schema = bindings.schemaFor(event);
      return schema === undefined ? [] : { event, schema, data: event.data };
    });
    await Promise.all(
      [...groupBy(bound, ({ event }) => event.tenantId)].map(async ([tenantId, own]) => {
        const found = await this.checker.check(tenantId, own);
        own.forEach(({ event }, place) => faults.set(event, found[place] as FieldFault[]));
      }),
    );
    return faults;
  }
}

function partnersOf(indexes: ReadonlyMap<string, EndpointIndex>): Realm[] {
  const partners: Realm[] = [];
  for (const { premise } of indexes.values())
    if (premise.partnerId) partners.push({ tenantId: premise.partnerId, environment: premise.environment });
  return partners;
}
