import { Chore } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import {
  archiveFeeds,
  eraseSome,
  eraseSomeArchivedCopies,
  eraseSomeCopies,
  expireSegments,
  findExpiries,
  LogKeys,
  purgeFeed,
  removeLooseObjects,
} from '@aviso/ledger-history';
import { openObjectStore, type ObjectStore } from '@aviso/object-store';
import { Database } from '@aviso/postgres';
import { Settings } from '@aviso/settings';
import { Vault } from '@aviso/vault';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { gently } from '../gently';

const ERASE_EVERY_MS = 5_000;
/** A deleted tenant's own deliveries stop at once, but those of its copies only as they are erased. */
const ERASE_COPIES_EVERY_MS = 1_000;
/** Each try reads and packs a whole segment, so a store that is down is not tried more often than this. */
const RETRY_ARCHIVE_MS = 60_000;
/** With the default interval, a quiet feed gets one segment a day. */
const PASSES_PER_PARTIAL_SEGMENT = 24;

/** Runs one step of some work, and says whether more follow. */
type Step = () => Promise<boolean>;

/**
 * Removes or archives history that is past its retention, and erases all that deleted tenants left. Replicas may do so
 * side by side. Whatever needs the store is a chore of its own, so that a store that hangs holds up nothing else.
 */
@Injectable()
export class Purger implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly chores: Chore[];
  private readonly store: ObjectStore | undefined;

  constructor(
    database: Database,
    { archive, purgeIntervalMs, retentionDays }: Settings,
    clock: Clock,
    vault: Vault,
  ) {
    const keys = new LogKeys(vault);
    const store = (this.store = archive && openObjectStore(archive));
    const partialEveryMs = purgeIntervalMs * PASSES_PER_PARTIAL_SEGMENT;
    const purge = inPasses(() => purgeAll(database, retentionDays));
    const move = inPasses(() => archiveFeeds(database, store, { retentionDays, partialEveryMs }));
    const chore = (name: string, step: Step, everyMs: number, retryMs = ERASE_EVERY_MS): Chore =>
      new Chore({
        name,
        everyMs,
        retryMs,
        onError: (error) => new Logger('purger').warn(`The purge waits: ${String(error)}`),
        run: step,
      });
    const resting =
      (step: Step): Step =>
      () =>
        gently(clock, step);
    this.chores = [
      chore('purge', resting(purge), purgeIntervalMs),
      // It must keep up with deliveries, so it takes no rests. PostgreSQL gets one while a segment is packed and stored.
      chore('archive', move, purgeIntervalMs, Math.min(purgeIntervalMs, RETRY_ARCHIVE_MS)),
      chore(
        'erase',
        resting(() => eraseSome(database)),
        ERASE_EVERY_MS,
      ),
      chore(
        'erase-copies',
        resting(() => eraseSomeCopies(database, keys)),
        ERASE_COPIES_EVERY_MS,
      ),
      chore(
        'erase-archived-copies',
        resting(() => eraseSomeArchivedCopies(database, store, keys)),
        ERASE_EVERY_MS,
      ),
      chore(
        'remove-objects',
        resting(() => removeLooseObjects(database.planned, store)),
        ERASE_EVERY_MS,
      ),
    ];
  }

  onApplicationBootstrap(): void {
    for (const chore of this.chores) chore.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    const stopped = Promise.all(this.chores.map((chore) => chore.stop()));
    // A write that is cut short loses nothing, and waiting for a slow store would outlast the time to stop.
    this.store?.close();
    await stopped;
  }
}

async function* purgeAll(database: Database, retentionDays: number): AsyncGenerator<void> {
  for await (const expiry of findExpiries(database, retentionDays)) yield* purgeFeed(database, expiry);
  yield* expireSegments(database);
}

/** Goes through a pass one step at a time. After its end, or an error, a new pass starts. */
function inPasses(startPass: () => AsyncGenerator<void>): Step {
  let unfinished: AsyncGenerator<void> | undefined;
  return async () => {
    const pass = unfinished ?? startPass();
    unfinished = undefined;
    if (!(await pass.next()).done) unfinished = pass;
    return unfinished !== undefined;
  };
}
