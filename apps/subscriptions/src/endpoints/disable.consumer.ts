import { type DisableCommandRecord, ENDPOINT_ID, isObject } from '@aviso/contracts';
import { Database } from '@aviso/postgres';
import { ConsumeBatches, type RecordBatch } from '@aviso/kafka';
import { Controller, Logger } from '@nestjs/common';
import { EndpointStream, SYSTEM } from './stream/endpoint-stream';
import { EndpointRow } from './stream/endpoint.entity';
import { Relay } from './stream/relay';

/**
 * Disables endpoints when dispatchers ask for it on the commands topic, since they may not write endpoints themselves.
 * A command that is repeated, or is from an earlier epoch, changes nothing.
 */
@Controller()
export class DisableConsumer {
  private readonly logger = new Logger('subscriptions');

  constructor(
    private readonly database: Database,
    private readonly relay: Relay,
  ) {}

  @ConsumeBatches({
    group: 'subscriptions',
    topics: ['subscriptions.commands'],
    commit: 'each-batch',
    isUnhurried: true,
  })
  async handle({ topic, partition, records }: RecordBatch): Promise<void> {
    for (const { value, offset } of records) {
      const command = readCommand(value);
      if (command) await this.relay.after(this.disable(command));
      else
        this.logger.warn(`Skipped ${topic}[${partition}] at offset ${offset}: it is not a disable command.`);
    }
  }

  private disable({ endpoint_id: id, reason, epoch }: DisableCommandRecord): Promise<void> {
    return this.database.unitOfWork(async (unit) => {
      const row = await unit.manager.findOneBy(EndpointRow, { id });
      if (!row) return;
      const author = { tenantId: row.tenant_id, environment: row.environment, caller: SYSTEM };
      const stream = await EndpointStream.open(unit, author, id);
      // The endpoint may have been deleted while this transaction waited for the realm's lock.
      if (stream.exists) await stream.execute({ type: 'give_up', reason, epoch });
    });
  }
}

function readCommand(bytes: Buffer | null): DisableCommandRecord | undefined {
  try {
    const json: unknown = JSON.parse(String(bytes));
    return isDisableCommand(json) ? json : undefined;
  } catch {
    return undefined;
  }
}

function isDisableCommand(json: unknown): json is DisableCommandRecord {
  return (
    isObject(json) &&
    json.command === 'disable_endpoint' &&
    typeof json.endpoint_id === 'string' &&
    ENDPOINT_ID.test(json.endpoint_id) &&
    (json.reason === 'gone' || json.reason === 'failing') &&
    Number.isInteger(json.epoch)
  );
}
