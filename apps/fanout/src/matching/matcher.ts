import { Batcher, groupBy } from '@aviso/batching';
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
import { FilterTurns } from './filter-turns';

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
    const events = submissions.flat();
    const indexes = await this.indexesOf(events, afresh);
    const partners = partnersOf(indexes).filter((realm) => !indexes.has(realmKey(realm)));
    if (partners.length > 0)
      for (const [key, index] of await this.indexesOf(partners, afresh)) indexes.set(key, index);
    const indexOf = (realm: Realm): EndpointIndex => indexes.get(realmKey(realm)) as EndpointIndex;
    const bindings = (afresh ? undefined : this.bindings) ?? (await this.bindingReads.add(null));
    const faults = await this.faultsOf(events, bindings);
    const matched = submissions.map((submission) =>
      submission.map((event) => {
        const index = indexOf(event);
        const copy = index.premise.partnerId && copyFor(index.premise.partnerId, event);
        return {
          event,
          endpoints: index.match(event),
          faults: faults.get(event) ?? NO_FAULTS,
          copy: copy ? { event: copy, endpoints: indexOf(copy).match(copy) } : undefined,
        };
      }),
    );
    await this.filters.narrow(matched.flat().flatMap((own) => (own.copy ? [own, own.copy] : own)));
    return {
      submissions: matched,
      premises: [bindings.premise, ...[...indexes.values()].map(({ premise }) => premise)],
    };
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
