import { ENDPOINT_ID } from '@aviso/contracts';
import { Database } from '@aviso/database';
import { ConsumeBatches, type Hold, type RecordBatch } from '@aviso/kafka';
import { failUnwanted } from '@aviso/ledger';
import { Controller } from '@nestjs/common';
import { Housekeeper } from './housekeeper';

/** After this long the handler hands back, so that a huge backlog delays neither a rebalance nor a shutdown. */
const SLICE_MS = 2_000;

/** Fails the backlog of an endpoint that was disabled or deleted. The record says where to look; the ledger decides. */
@Controller()
export class SubscriptionsConsumer {
  constructor(
    private readonly database: Database,
    private readonly housekeeper: Housekeeper,
  ) {}

  @ConsumeBatches({
    group: 'dispatcher.subscriptions',
    topics: ['subscriptions'],
    commit: 'periodically',
    maxWaitMs: 2_000,
  })
  async handle({ records }: RecordBatch): Promise<Hold | undefined> {
    const endMs = performance.now() + SLICE_MS;
    for (const [index, { key, value }] of records.entries()) {
      const endpointId = key?.toString() ?? '';
      const isOff = value === null || value.includes('"status":"disabled"');
      for (let more = isOff && ENDPOINT_ID.test(endpointId); more; this.housekeeper.relayNow()) {
        if (performance.now() > endMs) return { handled: index, forMs: 0 };
        more = await failUnwanted(this.database, endpointId);
      }
    }
    return undefined;
  }
}
