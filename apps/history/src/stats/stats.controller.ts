import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { StatsQuery, StatsView } from './shapes';
import { Stats } from './stats';

@ApiTags('stats')
@Controller('v1/stats')
export class StatsController {
  constructor(private readonly stats: Stats) {}

  @Get()
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: StatsView })
  read(@CurrentActor() actor: Actor, @Query() query: StatsQuery): Promise<StatsView> {
    return this.stats.read(actor, query);
  }
}
