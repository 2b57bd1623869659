import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { MissedEvents } from './missed-events';
import { MissedList, MissedQuery } from './shapes';

@ApiTags('Recoveries')
@Controller('v1/missed')
export class MissedController {
  constructor(private readonly missed: MissedEvents) {}

  @Get()
  @Requires('webhooks:read')
  @Costly()
  @Answers(200, 'Count the events that each endpoint has missed', MissedList)
  count(@CurrentActor() actor: Actor, @Query() query: MissedQuery): Promise<MissedList> {
    return this.missed.count(actor, query);
  }
}
