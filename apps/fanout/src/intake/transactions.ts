import { flatten, groupBy } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { realmKey, Refusal } from '@aviso/contracts';
import {
  accept,
  type MatchedCopy,
  type MatchedEvent,
  OutdatedMatchError,
  type Verdict,
} from '@aviso/ledger-intake';
import { Database, isLockTimeout, isOutage } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import type { Matches } from '../matching/matcher';
import { Announcer } from './announcer';
import { type Queued, Rotation, type Track } from './rotation';
import { TRANSACTION_WEIGHT } from './weight';

/** Matched submissions of one tenant, which are stored in the same transaction. */
export type Parcel = Pick<Queued, 'tenantId' | 'weight'> & Matches;

interface Waiting extends Queued, Matches {
  readonly givesUpAtMs: number;
  readonly resolve: (verdicts: Verdict[]) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * How many transactions each track may run at once, and how long each waits for a lock. The shared track waits about as
 * long as another replica's transaction holds a feed. A transaction on the `apart` track gives up after a second and is
 * tried again, so that tenants with locked feeds cannot occupy that track for good.
 */
const TRACKS: Record<Track, { width: number; lockWaitMs: number }> = {
  shared: { width: 1, lockWaitMs: 250 },
  apart: { width: 3, lockWaitMs: 1_000 },
};
/**
 * After a lock timeout, a transaction is halved to find the tenant whose feed is locked. The halves hardly wait, or the
 * other tenants would sit through the same timeout at every halving.
 */
const PROBING_LOCK_WAIT_MS = 1;
/**
 * A parcel whose feed stays locked is refused after this long. The server ends a stuck Aviso process's session sooner.
 */
const PATIENCE_MS = 20_000;

/**
 * Stores parcels in transactions that form without a timer: each holds whatever gathered while the last one was out.
 * Whatever goes wrong with one tenant's parcel fails or delays no other tenant's.
 */
@Injectable()
export class Transactions {
  private readonly rotation = new Rotation<Waiting>(TRANSACTION_WEIGHT);
  private readonly out: Record<Track, number> = { shared: 0, apart: 0 };
  private isAboutToStart = false;

  constructor(
    private readonly database: Database,
    private readonly announcer: Announcer,
    private readonly clock: Clock,
  ) {}

  /** Gives a verdict for each submission once the commit is done. */
  store(parcel: Parcel): Promise<Verdict[]> {
    return new Promise((resolve, reject) => {
      const givesUpAtMs = this.clock.monotonicMs() + PATIENCE_MS;
      const { tenantId, weight, submissions, premises } = parcel;
      this.rotation.add({
        tenantId,
        weight,
        submissions,
        premises,
        feed: feedOf(parcel),
        givesUpAtMs,
        resolve,
        reject,
      });
      this.startSoon();
    });
  }

  /** Waits for the end of this iteration of the event loop, so that all requests read in it share a transaction. */
  private startSoon(): void {
    if (this.isAboutToStart) return;
    this.isAboutToStart = true;
    setImmediate(() => {
      this.isAboutToStart = false;
      this.start('shared');
      this.start('apart');
    });
  }

  private start(track: Track): void {
    while (this.out[track] < TRACKS[track].width) {
      const parcels = this.rotation.take(track);
      if (parcels.length === 0) return;
      this.out[track] += 1;
      void this.run(
        [...groupBy(parcels, ({ tenantId }) => tenantId).values()],
        TRACKS[track].lockWaitMs,
      ).then(() => {
        this.out[track] -= 1;
        this.startSoon();
      });
    }
  }

  /** Takes the parcels grouped by tenant, releases each of those tenants, and never throws. */
  private async run(groups: readonly Group[], lockWaitMs: number): Promise<void> {
    const parcels = flatten(groups);
    try {
      const premises = [...new Set(flatten(parcels.map((parcel) => parcel.premises)))];
      const submissions = flatten(parcels.map((parcel) => parcel.submissions));
      const { verdicts, wakes } = await accept(this.database, submissions, { premises, lockWaitMs });
      this.announcer.announce(wakes);
      let start = 0;
      for (const { resolve, submissions: own } of parcels)
        resolve(verdicts.slice(start, (start += own.length)));
      this.release(groups);
    } catch (error) {
      await this.recover(groups, error, lockWaitMs);
    }
  }

  private async recover(groups: readonly Group[], error: unknown, lockWaitMs: number): Promise<void> {
    const parcels = groups.flat();
    if (error instanceof OutdatedMatchError) {
      const outdated = new Set(error.premises);
      this.putBack(parcels, ({ premises }) => premises.some((premise) => outdated.has(premise)) && error);
    } else if (isOutage(error) && !isLockTimeout(error)) {
      // These tenants' waiting parcels fail too. Each would otherwise wait out the same outage in a transaction of its
      // own.
      for (const [{ tenantId }] of groups) parcels.push(...this.rotation.drop(tenantId));
      for (const { reject } of parcels) reject(error);
    } else if (groups.length > 1) {
      const half = groups.length >> 1;
      const waitMs = isLockTimeout(error) ? PROBING_LOCK_WAIT_MS : lockWaitMs;
      await this.run(groups.slice(0, half), waitMs);
      return this.run(groups.slice(half), waitMs);
    } else if (isLockTimeout(error)) {
      this.giveUpOverdue(parcels);
    } else {
      // The fault is in one of this tenant's parcels, so each of them tries again in a transaction of its own.
      for (const parcel of parcels) parcel.goesAlone = true;
      this.putBack(parcels, () => parcels.length === 1 && (error as Error));
    }
    this.release(groups, isLockTimeout(error));
  }

  /** A partner's other taxpayers wait behind these parcels, and their patience would be long past when their turn came. */
  private giveUpOverdue(parcels: readonly Waiting[]): void {
    const nowMs = this.clock.monotonicMs();
    const feeds = new Set(parcels.map(({ feed }) => feed));
    const isOverdue = ({ givesUpAtMs }: Waiting): boolean => nowMs > givesUpAtMs;
    const behind = this.rotation.dropWhere((parcel) => feeds.has(parcel.feed) && isOverdue(parcel));
    this.putBack([...parcels, ...behind], (parcel) => isOverdue(parcel) && feedIsLocked(parcel));
  }

  /** Lets the parcels wait for another transaction, except those for which there is a reason to fail. */
  private putBack(parcels: readonly Waiting[], failureOf: (parcel: Waiting) => Error | false): void {
    const kept = parcels.filter((parcel) => {
      const failure = failureOf(parcel);
      if (failure) parcel.reject(failure);
      return !failure;
    });
    this.rotation.putBack(kept);
  }

  private release(groups: readonly Group[], isBlocked = false): void {
    for (const [{ tenantId }] of groups) this.rotation.release(tenantId, { isBlocked });
  }
}

/** One tenant's parcels, in order. */
type Group = [Waiting, ...Waiting[]];

/** A batch may name the taxpayers of several partners, and then goes by the first. */
function feedOf(parcel: Parcel): string {
  const own = flatten(parcel.submissions).find(({ event }) => event.tenantId === parcel.tenantId);
  return realmKey((firstCopyIn(parcel) ?? (own as MatchedEvent)).event);
}

function firstCopyIn({ submissions }: Matches): MatchedCopy | undefined {
  return flatten(submissions).find(({ copy }) => copy)?.copy;
}

function feedIsLocked(parcel: Parcel): Refusal {
  const detail = firstCopyIn(parcel)
    ? "Another session of the database keeps this tenant's or its partner's events locked. Try again shortly."
    : "Another session of the database keeps this tenant's events locked. Try again shortly.";
  return new Refusal('unavailable', 'unavailable', detail);
}
