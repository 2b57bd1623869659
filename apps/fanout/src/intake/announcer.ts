import { Clock, type Timer } from '@aviso/clock';
import type { Wake } from '@aviso/contracts';
import { mergeWakes, NearbyWakes } from '@aviso/wakes';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { RollbackWatch } from '../rollbacks/rollback-watch';

const LONGEST_REST_MS = 100;

/**
 * Sends the wakes for newly accepted deliveries. After sending wakes for n deliveries it rests for n - 1 milliseconds,
 * and merges the wakes that come meanwhile. A lone event therefore never waits. A busy system sends few wakes, so its
 * dispatchers claim many deliveries at a time and spend less CPU on each.
 */
@Injectable()
export class Announcer implements OnApplicationShutdown {
  private readonly waiting: Wake[] = [];
  private rest: Timer | undefined;

  constructor(
    private readonly waker: NearbyWakes,
    private readonly rollbacks: RollbackWatch,
    private readonly clock: Clock,
  ) {}

  announce(wakes: readonly Wake[]): void {
    this.rollbacks.stored();
    for (const wake of wakes) this.waiting.push(wake);
    if (!this.rest) this.sendAndRest();
  }

  onApplicationShutdown(): void {
    this.rest?.cancel();
    this.waker.wake(this.takeWaiting());
  }

  private sendAndRest(): void {
    const wakes = this.takeWaiting();
    this.waker.wake(wakes);
    const restMs = wakes.reduce((sum, { deliveryIds }) => sum + deliveryIds.length, -1);
    this.rest =
      restMs > 0 ? this.clock.after(Math.min(restMs, LONGEST_REST_MS), () => this.sendAndRest()) : undefined;
  }

  private takeWaiting(): Wake[] {
    return mergeWakes(this.waiting.splice(0));
  }
}
