import { type Realm, realmKey } from '@aviso/contracts';
import type { Session } from '@aviso/database';
import { CATALOGUE_REALM, readRevisions, readSubscribers, type Subscriber } from '@aviso/directory';
import type { Routing } from '@aviso/ledger';
import { matchesFilter, PatternIndex } from '@aviso/patterns';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Bindings } from './bindings';

interface Subscribers {
  readonly revision: number;
  readonly index: PatternIndex<Subscriber>;
  readonly patternCount: number;
}

/** Finds an event's endpoints. Each realm's are indexed in memory, and trusted only at the database's revision. */
@Injectable()
export class Matcher {
  private readonly cache = new LRUCache<string, Subscribers>({
    maxSize: 250_000,
    sizeCalculation: ({ patternCount }) => 1 + patternCount,
  });
  private bindings = new Bindings();

  /** Matches against these realms' endpoints as they are now. */
  async current(session: Session, realms: readonly Realm[]): Promise<Routing> {
    const [catalogue = 0, ...revisions] = await readRevisions(session, [CATALOGUE_REALM, ...realms]);
    if (catalogue !== this.bindings.revision) this.bindings = await Bindings.read(session, catalogue);
    const indexes = new Map<string, PatternIndex<Subscriber>>();
    for (const [at, realm] of realms.entries()) {
      indexes.set(realmKey(realm), await this.indexAt(session, realm, revisions[at] ?? 0));
    }
    return {
      recipientsOf: (event) =>
        passingFilters(indexes.get(realmKey(event))?.match(event.type) ?? [], event.data),
      faultsOf: (event) => this.bindings.faultsOf(event),
    };
  }

  /** The endpoints are read after their revision, so they are never older than it. */
  private async indexAt(session: Session, realm: Realm, revision: number): Promise<PatternIndex<Subscriber>> {
    const cached = this.cache.get(realmKey(realm));
    if (cached?.revision === revision) return cached.index;

    const index = new PatternIndex<Subscriber>();
    let patternCount = 0;
    for (const subscriber of revision === 0 ? [] : await readSubscribers(session, realm)) {
      index.add(subscriber.events, subscriber);
      patternCount += Math.max(1, subscriber.events.length);
    }
    this.cache.set(realmKey(realm), { revision, index, patternCount });
    return index;
  }
}

function passingFilters(subscribers: Subscriber[], data: Buffer): Subscriber[] {
  if (subscribers.every(({ filter }) => filter === null)) return subscribers;
  const parsed: unknown = JSON.parse(data.toString());
  return subscribers.filter(({ filter }) => filter === null || matchesFilter(filter, parsed));
}
