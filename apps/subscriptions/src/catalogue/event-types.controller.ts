import { type Caller, Costly, CurrentCaller, Requires } from '@aviso/access';
import { Answers, type Page, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Put, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { Catalogue } from './catalogue';
import type { WrittenEventType } from './entry';
import { readChange } from './revise';
import { EventTypePage, EventTypesQuery, EventTypeView, PutEventType } from './shapes';

@ApiTags('Catalogue')
@Controller('v1/event-types')
export class EventTypesController {
  constructor(private readonly catalogue: Catalogue) {}

  @Get()
  @Requires('tenant')
  @Answers(200, 'List the event types', EventTypePage)
  list(@Query() query: EventTypesQuery): Promise<Page<WrittenEventType>> {
    return this.catalogue.page(query);
  }

  @Get(':type')
  @Requires('tenant')
  @Costly()
  @Answers(200, 'Read an event type', EventTypeView)
  get(@Param('type') type: string): Promise<WrittenEventType> {
    return this.catalogue.get(type);
  }

  @Put(':type')
  @Requires('admin')
  @ApiBody({ type: PutEventType })
  @Answers(200, 'Add or change an event type', EventTypeView)
  @Refuses('too_many_event_types')
  put(
    @CurrentCaller() caller: Caller,
    @Param('type') type: string,
    @Body() body: Buffer,
  ): Promise<WrittenEventType> {
    return this.catalogue.put(caller, type, readChange(body));
  }

  @Delete(':type')
  @Requires('admin')
  @Answers(204, 'Take an event type out of the catalogue')
  delete(@CurrentCaller() caller: Caller, @Param('type') type: string): Promise<void> {
    return this.catalogue.delete(caller, type);
  }
}
