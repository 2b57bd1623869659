import { ConsumeBatches, Kafka, KafkaBatchServer, OnAssignment, type RecordBatch } from '@aviso/kafka';
import { Readiness } from '@aviso/host';
import { Controller } from '@nestjs/common';
import { NearbyWakes, readWake, rejectWake } from '@aviso/wakes';
import { LineMender } from '../upkeep/line-mender';
import { Sweeper } from '../upkeep/sweeper';
import { Lanes } from '../lanes/lanes';
import { DISPATCHER_GROUP } from './group';

/** Marks each wake's lane as having work, and returns. It never waits for a receiver, so no backlog holds up a partition. */
@Controller()
export class DeliveriesConsumer {
  constructor(
    private readonly lanes: Lanes,
    private readonly sweeper: Sweeper,
    private readonly mender: LineMender,
    private readonly kafka: Kafka,
    private readonly nearby: NearbyWakes,
    consumers: KafkaBatchServer,
    readiness: Readiness,
  ) {
    // While this dispatcher is out of its group, another may have its endpoints, and each would spend a whole rate limit.
    nearby.listen(
      (wake) => consumers.groupState(DISPATCHER_GROUP) === 'connected' && lanes.wakeIfOwned(wake),
    );
    // A dispatcher that is out of this group sends nothing, so it must not report itself as ready.
    readiness.needsGroup(DISPATCHER_GROUP, 'throughout');
  }

  @ConsumeBatches({ group: DISPATCHER_GROUP, topics: ['deliveries'], commit: 'periodically' })
  async handle(batch: RecordBatch): Promise<undefined> {
    const rejections = [];
    for (const record of batch.records) {
      if (this.nearby.hasHeard(record)) continue;
      const wake = readWake(record);
      if (typeof wake === 'string') rejections.push(rejectWake(batch, record, wake));
      else this.lanes.wake(wake, batch.partition);
    }
    if (rejections.length > 0) await this.kafka.send(rejections);
  }

  @OnAssignment(DISPATCHER_GROUP)
  assigned(partitions: readonly number[]): void {
    this.lanes.keepOnly(partitions);
    this.sweeper.assigned(partitions);
    this.mender.assigned(partitions);
  }
}
