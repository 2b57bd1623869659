import { randomUUID } from 'node:crypto';
import { Clock, type Timer } from '@aviso/clock';
import type { Wake } from '@aviso/contracts';
import type { IncomingRecord } from '@aviso/kafka';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { mergeWakes } from './merge-wakes';
import { Waker } from './waker';

const HEARD_BY = 'aviso-heard-by';
/** Each record costs CPU to write and to read. The longer the wait, the more wakes share one. */
const COPY_AFTER_MS = 3_000;

/**
 * Hands wakes straight to a dispatcher in the same process, which spares their deliveries the hop through Kafka.
 *
 * The deliveries topic still gets every wake: a merged copy follows within three seconds, with a header by which this process
 * knows to skip it. If the endpoint has passed to another dispatcher meanwhile, the copy wakes that one.
 */
@Injectable()
export class NearbyWakes implements OnApplicationShutdown {
  private readonly id = Buffer.from(randomUUID());
  private readonly heard: Wake[] = [];
  private timer: Timer | undefined;
  private take: (wake: Wake) => boolean = () => false;

  constructor(
    private readonly waker: Waker,
    private readonly clock: Clock,
  ) {}

  /** A dispatcher calls this. `take` says whether the wake's endpoint is its own, and it has acted on the wake. */
  listen(take: (wake: Wake) => boolean): void {
    this.take = take;
  }

  /** As `Waker.wake`, for deliveries that are due now. */
  wake(wakes: readonly Wake[]): void {
    const others: Wake[] = [];
    for (const wake of wakes) (this.take(wake) ? this.heard : others).push(wake);
    this.waker.wake(others);
    if (this.heard.length > 0) this.timer ??= this.clock.after(COPY_AFTER_MS, () => this.sendCopies());
  }

  /** Whether a record is the copy of wakes that this process has acted on. */
  hasHeard({ headers }: IncomingRecord): boolean {
    return headers[HEARD_BY]?.equals(this.id) ?? false;
  }

  onApplicationShutdown(): void {
    this.timer?.cancel();
    this.sendCopies();
  }

  private sendCopies(): void {
    this.timer = undefined;
    this.waker.wake(mergeWakes(this.heard.splice(0)), { [HEARD_BY]: this.id });
  }
}
