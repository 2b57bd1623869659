import { Kafka, type OutgoingRecord } from '@aviso/kafka';
import { Injectable, Logger } from '@nestjs/common';
import { type TimedWake, toWakeRecord } from './wake-record';

/** Tells the dispatchers of work that has been committed. Nobody waits for it: the sweeper makes up for a lost wake. */
@Injectable()
export class Waker {
  private readonly logger = new Logger('waker');
  private failing = false;

  constructor(private readonly kafka: Kafka) {}

  wake(wakes: readonly TimedWake[], headers?: OutgoingRecord['headers']): void {
    if (wakes.length === 0) return;
    this.kafka.send(wakes.map((wake) => ({ ...toWakeRecord(wake), headers }))).then(
      () => (this.failing = false),
      (error: unknown) => {
        if (!this.failing) this.logger.warn(`Deliveries wait for the sweeper: ${String(error)}`);
        this.failing = true;
      },
    );
  }
}
