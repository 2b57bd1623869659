/**
 * A piece of one tenant's work. It is never split between transactions, and never overtakes the tenant's earlier work.
 */
export interface Queued {
  readonly tenantId: string;
  readonly weight: number;
  /** Names the feed that other tenants' work may also write: its partner's, or else its own, as it may be a partner. */
  readonly feed: string;
  /** Keeps it out of any transaction that holds other work. */
  goesAlone?: boolean;
}

/**
 * `shared`: the light work of many tenants, in one transaction. `apart`: one tenant's work that would hold up the
 * others, because it is heavy or must wait for a lock.
 */
export type Track = 'shared' | 'apart';

/**
 * Decides whose work goes into the next transaction. Tenants are served in rotation, and each has at most one
 * transaction out, so a tenant's work is stored in its order and a flood of it waits only for itself.
 */
export class Rotation<Work extends Queued> {
  /** The order of the keys is the rotation: a tenant that has been served goes to the back. */
  private readonly queues = new Map<string, Work[]>();
  /** The tenants that have a transaction out, each with the `feed` of its work. */
  private readonly busy = new Map<string, string>();
  private readonly blocked = new Set<string>();
  /** A partner has hundreds of taxpayers, and each would otherwise stall the shared track to find its feed locked. */
  private readonly blockedFeeds = new Set<string>();

  constructor(private readonly transactionWeight: number) {}

  add(work: Work): void {
    const queue = this.queues.get(work.tenantId);
    if (queue) queue.push(work);
    else this.queues.set(work.tenantId, [work]);
  }

  /** Gives the work for one transaction. Its tenants get no more until they are `released`. */
  take(track: Track): Work[] {
    let open = this.readyFor(track);
    if (track === 'apart') open = open.slice(0, 1);

    const taken: Work[] = [];
    let room = this.transactionWeight;
    // Each pass takes one piece from each tenant. A tenant whose piece does not fit keeps its place for the next time.
    while (open.length > 0) {
      open = open.filter(([, queue]) => {
        const [next] = queue;
        if (!next || (taken.length > 0 && this.weightOf(next) > room)) return false;
        room -= this.weightOf(next);
        taken.push(queue.shift() as Work);
        return true;
      });
    }
    for (const work of taken) this.moveToBack(work);
    return taken;
  }

  /** Puts work that was taken back at the head of its tenants' queues. */
  putBack(works: readonly Work[]): void {
    for (const work of works.toReversed())
      this.queues.set(work.tenantId, [work, ...(this.queues.get(work.tenantId) ?? [])]);
  }

  /**
   * Lets a tenant have another transaction. If this one met a lock, the tenant stays on the `apart` track until one
   * succeeds. So do its partner's other taxpayers, until one of theirs does.
   */
  release(tenantId: string, { isBlocked }: { isBlocked: boolean }): void {
    const feed = this.busy.get(tenantId) as string;
    this.busy.delete(tenantId);
    if (isBlocked && this.queues.has(tenantId)) this.blocked.add(tenantId);
    else this.blocked.delete(tenantId);
    if (isBlocked) this.blockedFeeds.add(feed);
    else this.blockedFeeds.delete(feed);
  }

  /** Removes and gives all that is waiting for one tenant. */
  drop(tenantId: string): Work[] {
    const queue = this.queues.get(tenantId) ?? [];
    this.queues.delete(tenantId);
    return queue;
  }

  /** Removes and gives the waiting work that meets a condition, of any tenant. */
  dropWhere(isUnwanted: (work: Work) => boolean): Work[] {
    return [...this.queues].flatMap(([tenantId, queue]) => {
      const kept = queue.filter((work) => !isUnwanted(work));
      if (kept.length > 0) this.queues.set(tenantId, kept);
      else if (this.queues.delete(tenantId)) this.blocked.delete(tenantId);
      return queue.filter(isUnwanted);
    });
  }

  /**
   * The queues whose first piece may go on this track now, in rotation. A feed is in one transaction at a time. A second
   * would only wait for its lock, and on the shared track so would every other tenant. The first tenant in the rotation
   * decides which track gets the feed next, so that neither heavy nor light work keeps the other waiting for good.
   */
  private readyFor(track: Track): [string, Work[]][] {
    const feedsOut = new Set(this.busy.values());
    const nextTracks = new Map<string, Track>();
    return [...this.queues].filter(([tenantId, queue]) => {
      const first = queue[0] as Work;
      if (this.busy.has(tenantId) || feedsOut.has(first.feed)) return false;
      const own = this.trackOf(first);
      if (!nextTracks.has(first.feed)) nextTracks.set(first.feed, own);
      return own === track && nextTracks.get(first.feed) === track;
    });
  }

  private trackOf(work: Work): Track {
    const isBlocked = this.blocked.has(work.tenantId) || this.blockedFeeds.has(work.feed);
    return isBlocked || this.weightOf(work) > this.transactionWeight ? 'apart' : 'shared';
  }

  private weightOf({ weight, goesAlone }: Work): number {
    return goesAlone ? Infinity : weight;
  }

  private moveToBack({ tenantId, feed }: Work): void {
    if (this.busy.has(tenantId)) return;
    this.busy.set(tenantId, feed);
    const queue = this.drop(tenantId);
    if (queue.length > 0) this.queues.set(tenantId, queue);
  }
}
