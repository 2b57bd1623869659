import type { Chore } from '@aviso/batching';
import { Database } from '@aviso/database';
import { Kafka } from '@aviso/kafka';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { OUTBOX } from './projection';

/** Carries the outbox to the compacted topic. */
@Injectable()
export class Relay implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly chore: Chore;

  constructor(database: Database, kafka: Kafka) {
    this.chore = OUTBOX.relay(database, kafka);
  }

  /** Sends a transaction's records as soon as it has committed, instead of at the next round. */
  async after<Result>(transaction: Promise<Result>): Promise<Result> {
    const result = await transaction;
    this.chore.poke();
    return result;
  }

  onApplicationBootstrap(): void {
    this.chore.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.chore.stop();
  }
}
