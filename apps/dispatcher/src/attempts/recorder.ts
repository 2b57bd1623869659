import { Database } from '@aviso/database';
import { type Outcome, settle, Waker } from '@aviso/ledger';
import { Injectable } from '@nestjs/common';
import type { Lane } from '../lanes/lane';
import { Lanes } from '../lanes/lanes';
import { firstHop } from '../retries/tiers';
import { Housekeeper } from '../upkeep/housekeeper';

const BATCH = 1_000;

/** Keeps outcomes until the ledger has them. Nothing is claimed while it cannot write, so they cannot pile up. */
@Injectable()
export class Recorder {
  private readonly waiting: { outcome: Outcome; lane: Lane }[] = [];

  constructor(
    private readonly database: Database,
    private readonly lanes: Lanes,
    private readonly waker: Waker,
    private readonly housekeeper: Housekeeper,
  ) {}

  add(outcome: Outcome, lane: Lane): void {
    this.waiting.push({ outcome, lane });
  }

  /** Writes at least all that was added before the call. */
  async flush(): Promise<void> {
    for (let left = this.waiting.length; left > 0; left -= BATCH) {
      const batch = this.waiting.slice(0, BATCH);
      const { retries, failedCount } = await settle(
        this.database,
        batch.map(({ outcome }) => outcome),
      );
      this.waiting.splice(0, batch.length);

      this.waker.wake(retries.map(firstHop));
      // The next of an ordered subject may have become due.
      const ordered = batch.filter(({ outcome }) => outcome.claim.line !== null);
      for (const lane of new Set(ordered.map((entry) => entry.lane))) this.lanes.expectWork(lane, 0);
      this.housekeeper.settled(batch.length, failedCount);
    }
  }
}
