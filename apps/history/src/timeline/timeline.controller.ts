import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { TimelinePage, TimelineQuery } from './shapes';
import { Timeline } from './timeline';

@ApiTags('Deliveries')
@Controller('v1/timeline')
export class TimelineController {
  constructor(private readonly timeline: Timeline) {}

  @Get()
  @Requires('tenant')
  @Costly()
  @Answers(200, 'List events with what became of each, the latest to occur first', TimelinePage)
  list(@CurrentActor() actor: Actor, @Query() query: TimelineQuery): Promise<TimelinePage> {
    return this.timeline.page(actor, query);
  }
}
