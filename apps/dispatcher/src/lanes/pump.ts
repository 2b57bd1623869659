import { setTimeout as sleep } from 'node:timers/promises';
import { Chore } from '@aviso/batching';
import { Database } from '@aviso/database';
import { claim, CLAIM_MARGIN_MS, type ClaimedDelivery, type LaneLoad } from '@aviso/ledger';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { Courier, putBack } from '../attempts/courier';
import { Recorder } from '../attempts/recorder';
import { Lanes } from './lanes';
import type { LaneGrant } from './turns';

const TIDY_EVERY_MS = 60_000;
const RETRY_MS = 250;

/**
 * The dispatcher's loop: write the outcomes that have come in, claim for the lanes whose turn it is, start those
 * attempts, and go round again. Writing comes first, so after an outage nothing that was sent here is claimed anew.
 */
@Injectable()
export class Pump implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly logger = new Logger('pump');
  private readonly chore = new Chore({
    everyMs: TIDY_EVERY_MS,
    retryMs: RETRY_MS,
    run: () => this.turn(),
    onError: (error) => this.logger.warn(`Deliveries wait for the ledger: ${String(error)}`),
  });
  private tidiedAtMs = 0;

  constructor(
    private readonly database: Database,
    private readonly lanes: Lanes,
    private readonly courier: Courier,
    private readonly recorder: Recorder,
  ) {
    lanes.onReady = () => this.chore.poke();
  }

  onApplicationBootstrap(): void {
    this.chore.start();
  }

  /** Lets the attempts in flight land, and records them. If the ledger stays away, their claims lapse instead. */
  async beforeApplicationShutdown(): Promise<void> {
    this.lanes.keepOnly([]);
    await this.chore.stop();
    let giveUpAtMs = Infinity;
    while (performance.now() < giveUpAtMs) {
      const hasLanded = this.lanes.turns.total.inUse.slots === 0;
      const isWritten = await this.recorder.flush().then(
        () => true,
        () => false,
      );
      if (hasLanded && isWritten) return;
      if (hasLanded) giveUpAtMs = Math.min(giveUpAtMs, performance.now() + CLAIM_MARGIN_MS);
      await sleep(isWritten ? 20 : RETRY_MS);
    }
    this.logger.warn('Stopping with attempts that could not be recorded. They will be made again.');
  }

  private async turn(): Promise<boolean> {
    await this.recorder.flush();
    this.tidy();
    const grants = this.lanes.nextGrants();
    if (grants.length === 0) return false;

    const askedAtMs = performance.now();
    const loads = await this.claimFor(grants);
    // After a long stall the claims could lapse in mid-attempt, and another dispatcher would send the same.
    const isStale = performance.now() - askedAtMs > CLAIM_MARGIN_MS / 2;
    for (const grant of grants) {
      const load = loads.get(grant.endpointId) as LaneLoad;
      for (const delivery of load.deliveries) {
        if (isStale) this.recorder.add(putBack(delivery, 0), grant.lane);
        else void this.attempt(grant, load, delivery);
      }
      this.lanes.turns.used(grant, load.deliveries.length);
      this.lanes.claimed(grant.lane, load);
    }
    return true;
  }

  private async claimFor(grants: readonly LaneGrant[]): Promise<Map<string, LaneLoad>> {
    try {
      return await claim(
        this.database,
        grants.map(({ endpointId, slots, bytes }) => ({ endpointId, slots, bytes })),
      );
    } catch (error) {
      for (const { lane } of grants) this.lanes.expectWork(lane, 0);
      throw error;
    } finally {
      for (const grant of grants) grant.release();
    }
  }

  private async attempt(
    { lane, pace }: LaneGrant,
    { destination }: LaneLoad,
    delivery: ClaimedDelivery,
  ): Promise<void> {
    const flight = { bytes: delivery.data.length, startedAtMs: performance.now() };
    const hold = this.lanes.turns.hold(lane.tenantId, pace, { slots: 1, bytes: flight.bytes });
    lane.started(flight.bytes, flight.startedAtMs);

    const { outcome, signal } = await this.courier.deliver(delivery, destination);

    lane.finished(flight, signal, performance.now());
    hold.release();
    this.recorder.add(outcome, lane);
    this.lanes.offer(lane);
  }

  private tidy(): void {
    if (performance.now() - this.tidiedAtMs < TIDY_EVERY_MS) return;
    this.tidiedAtMs = performance.now();
    this.lanes.forgetIdle();
  }
}
