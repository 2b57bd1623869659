/**
 * A piece of one tenant's work. It is never split between transactions, and never overtakes the tenant's earlier work.
 */
export interface Queued {
  readonly tenantId: string;
  readonly weight: number;
  /** Names the partner's feed that it also writes, and that it shares with the partner's other taxpayers. */
  readonly partnerFeed?: string;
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
  private readonly busy = new Set<string>();
  private readonly blocked = new Set<string>();
  /** A partner has hundreds of taxpayers, and each would otherwise stall the shared track to find its feed locked. */
  private readonly blockedFeeds = new Set<string>();
  /** The partner's feed that each busy tenant is writing. */
  private readonly feedsOut = new Map<string, { readonly feed: string; readonly track: Track }>();

  constructor(private readonly transactionWeight: number) {}

  add(work: Work): void {
    const queue = this.queues.get(work.tenantId);
    if (queue) queue.push(work);
    else this.queues.set(work.tenantId, [work]);
  }

  /** Gives the work for one transaction. Its tenants get no more until they are `released`. */
  take(track: Track): Work[] {
    let open = [...this.queues].filter(
      ([tenantId, [first]]) => !this.busy.has(tenantId) && this.trackOf(first as Work) === track,
    );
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
    for (const { tenantId, partnerFeed } of taken) {
      this.moveToBack(tenantId);
      if (partnerFeed) this.feedsOut.set(tenantId, { feed: partnerFeed, track });
    }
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
    this.busy.delete(tenantId);
    if (isBlocked && this.queues.has(tenantId)) this.blocked.add(tenantId);
    else this.blocked.delete(tenantId);

    const out = this.feedsOut.get(tenantId);
    this.feedsOut.delete(tenantId);
    if (out && isBlocked) this.blockedFeeds.add(out.feed);
    else if (out) this.blockedFeeds.delete(out.feed);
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

  /** One partner's taxpayers go apart one at a time. More would only wait for the same lock, and fill the track. */
  private trackOf(work: Work): Track | 'neither' {
    const { tenantId, partnerFeed } = work;
    const isBlocked =
      this.blocked.has(tenantId) || (partnerFeed !== undefined && this.blockedFeeds.has(partnerFeed));
    if (!isBlocked && this.weightOf(work) <= this.transactionWeight) return 'shared';
    const isOut = [...this.feedsOut.values()].some(
      ({ feed, track }) => feed === partnerFeed && track === 'apart',
    );
    return isOut ? 'neither' : 'apart';
  }

  private weightOf({ weight, goesAlone }: Work): number {
    return goesAlone ? Infinity : weight;
  }

  private moveToBack(tenantId: string): void {
    if (this.busy.has(tenantId)) return;
    this.busy.add(tenantId);
    const queue = this.drop(tenantId);
    if (queue.length > 0) this.queues.set(tenantId, queue);
  }
}
