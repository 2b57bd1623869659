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
import { type Candidates, FilterTurns, meetsFilter } from './filter-turns';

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
    // Nearly every request finds all that it needs in memory, and then waits for nothing.
    const indexes =
      (afresh ? undefined : this.keptIndexesOf(events)) ?? (await this.readIndexesOf(events, afresh));
    const indexOf = (realm: Realm): EndpointIndex => indexes.get(realmKey(realm)) as EndpointIndex;
    const bindings = (afresh ? undefined : this.bindings) ?? (await this.bindingReads.add(null));
    const isBound = events.some((event) => bindings.schemaFor(event) !== undefined);
    const faults = isBound ? await this.faultsOf(events, bindings) : undefined;

    const filtered: Candidates[] = [];
    const matched = submissions.map((submission) =>
      submission.map((event) => {
        const index = indexOf(event);
        const copied = index.premise.partnerId && copyFor(index.premise.partnerId, event);
        const copy = copied ? { event: copied, endpoints: indexOf(copied).match(copied) } : undefined;
        const own = { event, endpoints: index.match(event), faults: faults?.get(event) ?? NO_FAULTS, copy };
        if (meetsFilter(own)) filtered.push(own);
        if (copy && meetsFilter(copy)) filtered.push(copy);
        return own;
      }),
    );
    if (filtered.length > 0) await this.filters.narrow(filtered);
    const premises = [bindings.premise];
    for (const { premise } of indexes.values()) premises.push(premise);
    return { submissions: matched, premises };
  }

  /** The indexes of these realms and of their partners, if all of them are in memory. */
  private keptIndexesOf(realms: readonly Realm[]): Map<string, EndpointIndex> | undefined {
    const indexes = new Map<string, EndpointIndex>();
    const add = (realm: Realm): EndpointIndex | undefined => {
      const kept = this.indexes.kept(realm);
      if (kept) indexes.set(realmKey(realm), kept);
      return kept;
    };
    for (const realm of realms) {
      const premise = add(realm)?.premise;
      if (!premise) return undefined;
      if (premise.partnerId && !add({ tenantId: premise.partnerId, environment: realm.environment }))
        return undefined;
    }
    return indexes;
  }

  private async readIndexesOf(
    realms: readonly Realm[],
    afresh: boolean,
  ): Promise<Map<string, EndpointIndex>> {
    const indexes = await this.indexesOf(realms, afresh);
    const partners = partnersOf(indexes).filter((realm) => !indexes.has(realmKey(realm)));
    return new Map([...indexes, ...(await this.indexesOf(partners, afresh))]);
  }

  private async indexesOf(realms: readonly Realm[], afresh: boolean): Promise<Map<string, EndpointIndex>> {
    const indexes = new Map<string, EndpointIndex>();
    const reads: Promise<unknown>[] = [];
    for (const [key, [realm]] of groupBy(realms, realmKey)) {
      const kept = this.indexes.kept(realm);
      if (kept && !afresh) indexes.set(key, kept);
      else reads.push(this.indexes.read(realm).then((read) => indexes.set(key, read)));
    }
    await Promise.all(reads);
    return indexes;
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
  return [...indexes.values()].flatMap(({ premise: { partnerId, environment } }) =>
    partnerId ? { tenantId: partnerId, environment } : [],
  );
}
