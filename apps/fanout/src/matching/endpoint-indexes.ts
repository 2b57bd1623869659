import { Batcher } from '@aviso/batching';
import { type Realm, realmKey } from '@aviso/contracts';
import { type RealmEndpoints, readRealmEndpoints, type EndpointForMatching } from '@aviso/directory';
import type { NewEvent, Premise } from '@aviso/ledger-intake';
import { PatternIndex } from '@aviso/patterns';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

const REALMS_PER_READ = 200;

/** A realm's enabled endpoints at one revision, indexed by their patterns. */
export class EndpointIndex {
  readonly premise: Premise;
  readonly patternCount: number = 0;
  private readonly index = new PatternIndex<EndpointForMatching>();

  constructor({ tenantId, environment }: Realm, { revision, partnerId, endpoints }: RealmEndpoints) {
    this.premise = { tenantId, environment, revision, partnerId: partnerId ?? undefined };
    for (const endpoint of endpoints) {
      this.index.add(endpoint.patterns, endpoint);
      this.patternCount += Math.max(1, endpoint.patterns.length);
    }
  }

  /** The endpoints whose patterns take the event. Their filters are still to be applied. */
  match({ kind, type }: NewEvent): EndpointForMatching[] {
    return kind === 'silent' ? [] : this.index.match(type);
  }
}

/** Each realm's endpoints, kept in memory. What is kept may be old: the ledger checks its revision when it stores. */
@Injectable()
export class EndpointIndexes {
  private readonly cache = new LRUCache<string, EndpointIndex>({
    maxSize: 250_000,
    sizeCalculation: ({ patternCount }) => 1 + patternCount,
  });
  private readonly reads = new Batcher<Realm, EndpointIndex>({
    maxWeight: REALMS_PER_READ,
    run: (realms) => this.readEach(realms),
  });

  constructor(private readonly database: Database) {}

  kept(realm: Realm): EndpointIndex | undefined {
    return this.cache.get(realmKey(realm));
  }

  /**
   * Reads the realm's endpoints from the database. The result includes every change that was committed before this
   * call.
   */
  read(realm: Realm): Promise<EndpointIndex> {
    return this.reads.add(realm);
  }

  private async readEach(realms: readonly Realm[]): Promise<EndpointIndex[]> {
    const distinct = [...new Map(realms.map((realm) => [realmKey(realm), realm])).values()];
    const found = await readRealmEndpoints(this.database, distinct);
    const indexed = new Map(
      distinct.map((realm, place) => [
        realmKey(realm),
        new EndpointIndex(realm, found[place] as RealmEndpoints),
      ]),
    );
    for (const [key, index] of indexed) this.cache.set(key, index);
    return realms.map((realm) => indexed.get(realmKey(realm)) as EndpointIndex);
  }
}
