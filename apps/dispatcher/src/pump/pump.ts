import { Chore, Reminders } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { claim, CLAIM_MARGIN_MS, type ClaimResult } from '@aviso/ledger-dispatch';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { Courier } from '../attempts/courier';
import { Lanes } from '../lanes/lanes';
import type { LaneGrant } from '../lanes/scheduler';
import { Launcher } from './launcher';
import { Recorder } from './recorder';

const FORGET_LANES_EVERY_MS = 60_000;
const RETRY_MS = 250;
/**
 * A claim that is older than this is given back unsent. Its attempt could otherwise outlast the claim, and another
 * dispatcher would send the same delivery at the same time.
 */
const CLAIM_FRESH_MS = CLAIM_MARGIN_MS / 2;

interface Claimed {
  readonly results: ReadonlyMap<string, ClaimResult>;
  readonly staleAtMs: number;
}

/**
 * The dispatcher's loop. Each round claims deliveries for the lanes that the scheduler chooses, starts their attempts,
 * and writes the outcomes that have come in. It never waits for a receiver.
 */
@Injectable()
export class Pump implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly logger = new Logger('pump');
  private readonly chore = new Chore({
    name: 'pump',
    // Lanes ask for a round when they have work. The only work that nobody asks for is forgetting idle lanes.
    everyMs: FORGET_LANES_EVERY_MS,
    retryMs: RETRY_MS,
    run: () => this.runRound(),
    onError: (error) => this.logger.warn(`Deliveries wait for the ledger: ${String(error)}`),
  });
  private readonly reminders = new Reminders();
  private forgotLanesAtMs = 0;
  private readonly launcher: Launcher;

  constructor(
    private readonly lanes: Lanes,
    courier: Courier,
    private readonly recorder: Recorder,
    private readonly clock: Clock,
  ) {
    this.launcher = new Launcher(lanes, courier, recorder, clock);
    lanes.onReady = () => this.chore.poke();
  }

  onApplicationBootstrap(): void {
    this.chore.start();
  }

  /** Lets the attempts in flight finish, and records them. If PostgreSQL stays away, their claims lapse instead. */
  async beforeApplicationShutdown(): Promise<void> {
    this.lanes.keepOnly([]);
    await this.chore.stop();
    const { room } = this.lanes.scheduler;
    if (room.inUse.slots > 0)
      this.logger.log(`Stopping once the attempts in flight have ended: ${room.inUse.slots}.`);
    let giveUpAtMs = Infinity;
    while (this.clock.monotonicMs() < giveUpAtMs) {
      const haveFinished = room.inUse.slots === 0;
      const areWritten = await this.recorder.flush().then(
        () => this.recorder.isEmpty,
        () => false,
      );
      if (haveFinished && areWritten) return;
      if (haveFinished) giveUpAtMs = Math.min(giveUpAtMs, this.clock.monotonicMs() + CLAIM_MARGIN_MS);
      await this.clock.sleep(areWritten ? 20 : RETRY_MS);
    }
    this.logger.warn('Stopping with attempts that could not be recorded. They will be made again.');
  }

  /** Runs one round, and says whether another should follow at once. */
  async runRound(): Promise<boolean> {
    const startedAtMs = this.clock.monotonicMs();
    if (this.recorder.isBehind) await this.recorder.flush();
    this.forgetIdleLanes();
    const grants = this.lanes.nextGrants();
    if (grants.length === 0) {
      // The attempts that are still starting will soon add their outcomes, and one large write costs less than several.
      await this.launcher.started;
      await this.recorder.flush();
      return false;
    }

    const { results, staleAtMs } = await this.claimFor(grants);
    // PostgreSQL has done this round's work while the last round's attempts were starting.
    await this.launcher.started;
    const claimedCount = [...results.values()].reduce((sum, { deliveries }) => sum + deliveries.length, 0);
    if (this.clock.monotonicMs() > staleAtMs && claimedCount > 0) this.warnOfLateClaim();
    this.launcher.launch(grants, results, staleAtMs);
    await this.recorder.flush();
    this.lanes.scheduler.roundSize.noteRound(claimedCount, this.clock.monotonicMs() - startedAtMs);
    return true;
  }

  private async claimFor(grants: readonly LaneGrant[]): Promise<Claimed> {
    const { roundSize } = this.lanes.scheduler;
    const asked = grants.map(({ endpointId, slots, bytes, dueFromMs }) => ({
      endpointId,
      slots,
      bytes,
      dueFromMs,
    }));
    try {
      return await this.recorder.unblockAndClaim(async (session) => {
        const startedAtMs = this.clock.monotonicMs();
        const results = await claim(session, asked, roundSize.leadMs).finally(() =>
          roundSize.noteClaim(this.clock.monotonicMs() - startedAtMs),
        );
        return { results, staleAtMs: startedAtMs + CLAIM_FRESH_MS };
      });
    } catch (error) {
      for (const grant of grants) this.lanes.claimFailed(grant);
      throw error;
    } finally {
      for (const grant of grants) grant.release();
    }
  }

  private warnOfLateClaim(): void {
    if (!this.reminders.isDue('late claim')) return;
    this.logger.warn(
      `A claim took over ${CLAIM_FRESH_MS / 1_000} s and is given back. PostgreSQL, its link or this process is too slow.`,
    );
  }

  private forgetIdleLanes(): void {
    if (this.clock.monotonicMs() - this.forgotLanesAtMs < FORGET_LANES_EVERY_MS) return;
    this.forgotLanesAtMs = this.clock.monotonicMs();
    this.lanes.forgetIdle();
  }
}
