import { type Caller, CurrentCaller, Requires } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import type { NewEvent } from '@aviso/ledger';
import { readIdempotencyKey } from '@aviso/rest';
import { Body, Controller, Headers, HttpCode, Post } from '@nestjs/common';
import { ApiBody, ApiHeader } from '@nestjs/swagger';
import { inBatch, readEvent, readEventBatch } from '../intake/json-event';
import { Publisher } from '../intake/publisher';

const EXAMPLE = { tenant_id: 'demo', environment: 'test', type: 'invoice.issued', data: { total: '168.00' } };

@ApiHeader({ name: 'idempotency-key', required: false })
@Controller('v1/events')
export class EventsController {
  constructor(private readonly publisher: Publisher) {}

  @Post()
  @Requires('events:publish')
  @HttpCode(202)
  @ApiBody({ schema: { type: 'object', example: EXAMPLE } })
  async publish(
    @CurrentCaller() caller: Caller,
    @Body() body: Buffer,
    @Headers('idempotency-key') header?: string,
  ): Promise<{ id: string }> {
    const [id] = await this.publisher.publish(caller, [withKey(readEvent(body), readIdempotencyKey(header))]);
    return { id: id as string };
  }

  @Post('batch')
  @Requires('events:publish')
  @HttpCode(202)
  @ApiBody({ schema: { type: 'object', example: { events: [EXAMPLE] } } })
  async publishBatch(
    @CurrentCaller() caller: Caller,
    @Body() body: Buffer,
    @Headers('idempotency-key') header?: string,
  ): Promise<{ data: { id: string }[] }> {
    const events = withBatchKey(readEventBatch(body), readIdempotencyKey(header));
    const ids = await this.publisher.publish(caller, events, inBatch);
    return { data: ids.map((id) => ({ id })) };
  }
}

function withKey(event: NewEvent, idempotencyKey: string | undefined): NewEvent {
  if (idempotencyKey === undefined) return event;
  if ((event.idempotencyKey ?? idempotencyKey) === idempotencyKey) return { ...event, idempotencyKey };
  throw Refusal.invalid([
    { field: 'idempotency_key', message: 'differs from the Idempotency-Key header: send one' },
  ]);
}

/** A batch's key stands in, with the item's index, for each key that an item lacks. */
function withBatchKey(events: NewEvent[], key: string | undefined): NewEvent[] {
  if (key === undefined) return events;
  return events.map((event, index) => ({
    ...event,
    idempotencyKey: event.idempotencyKey ?? `${key}#${index}`,
  }));
}
