import { Chore } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { eraseSome, findExpiries, purgeFeed } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Settings } from '@aviso/settings';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { gently } from '../gently';

const ERASE_EVERY_MS = 5_000;

/** Removes history that is past its retention, and all that deleted tenants left. Replicas may do so side by side. */
@Injectable()
export class Purger implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly chores: Chore[];
  private pass: AsyncGenerator<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    clock: Clock,
  ) {
    const onError = (error: unknown): void => new Logger('purger').warn(`The purge waits: ${String(error)}`);
    const retryMs = ERASE_EVERY_MS;
    this.chores = [
      new Chore({
        name: 'purge',
        everyMs: settings.purgeIntervalMs,
        retryMs,
        onError,
        run: () => gently(clock, () => this.purgeSome()),
      }),
      new Chore({
        name: 'erase',
        everyMs: ERASE_EVERY_MS,
        retryMs,
        onError,
        run: () => gently(clock, () => eraseSome(database)),
      }),
    ];
  }

  onApplicationBootstrap(): void {
    for (const chore of this.chores) chore.start();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.chores.map((chore) => chore.stop()));
  }

  /** Runs one step of the pass over all feeds, and says whether more follow. After an error a new pass starts. */
  private async purgeSome(): Promise<boolean> {
    const pass = this.pass ?? this.purgeAll();
    this.pass = undefined;
    if (!(await pass.next()).done) this.pass = pass;
    return this.pass !== undefined;
  }

  private async *purgeAll(): AsyncGenerator<void> {
    for await (const expiry of findExpiries(this.database, this.settings.retentionDays)) {
      yield* purgeFeed(this.database, expiry);
    }
  }
}
