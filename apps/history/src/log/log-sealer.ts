import { Chore } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import {
  handOrphansToErasure,
  LogKeys,
  queueEarlierAttempts,
  sealRound,
  vacuumSealingQueues,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Vault } from '@aviso/vault';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { gently } from '../gently';

const LOOK_EVERY_MS = 1_000;
const VACUUM_EVERY_MS = 20_000;
const ORPHANS_EVERY_MS = 600_000;

/**
 * A round costs a signature and a few rows for each feed, however few attempts it had. The sealer rests this long for each,
 * so that thousands of busy tenants cost it a small part of a core, and a few are sealed at the next look.
 */
const REST_PER_FEED_MS = 100;
/** Well within the minute in which every attempt is to be sealed. */
const LONGEST_REST_MS = 20_000;

/** Appends every attempt to its feed's log, off the path of deliveries. Replicas may do so side by side. */
@Injectable()
export class LogSealer implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly keys: LogKeys;
  private readonly chores: Chore[];
  private readonly stopping = new AbortController();
  private nextRoundAtMs = 0;
  private hasSealedSinceVacuum = false;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    vault: Vault,
  ) {
    this.keys = new LogKeys(vault);
    const onError = (error: unknown): void => new Logger('sealer').warn(`Sealing waits: ${String(error)}`);
    this.chores = [
      new Chore({ name: 'seal', everyMs: LOOK_EVERY_MS, onError, run: () => this.sealIfDue() }),
      new Chore({
        name: 'earlier_attempts',
        everyMs: 2 * LOOK_EVERY_MS,
        onError,
        run: () => gently(clock, () => queueEarlierAttempts(database)),
      }),
      new Chore({ name: 'vacuum_unsealed', everyMs: VACUUM_EVERY_MS, onError, run: () => this.vacuum() }),
      new Chore({
        name: 'orphaned_logs',
        everyMs: ORPHANS_EVERY_MS,
        onError,
        run: () => handOrphansToErasure(database.planned),
      }),
    ];
  }

  onApplicationBootstrap(): void {
    for (const chore of this.chores) chore.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.chores.map((chore) => chore.stop()));
  }

  /** Says whether a feed has more than one round takes, in which case the next round follows with no rest. */
  private async sealIfDue(): Promise<boolean> {
    if (this.clock.monotonicMs() < this.nextRoundAtMs) return false;
    const { feedCount, isBehind } = await sealRound(this.database, this.keys, this.stopping.signal);
    this.hasSealedSinceVacuum ||= feedCount > 0;
    if (!isBehind)
      this.nextRoundAtMs = this.clock.monotonicMs() + Math.min(LONGEST_REST_MS, feedCount * REST_PER_FEED_MS);
    return isBehind;
  }

  private async vacuum(): Promise<void> {
    if (!this.hasSealedSinceVacuum) return;
    this.hasSealedSinceVacuum = false;
    await vacuumSealingQueues(this.database);
  }
}
