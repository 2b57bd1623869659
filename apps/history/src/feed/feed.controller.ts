import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { FeedReader } from './feed';
import { FeedEvent, FeedPage, FeedQuery } from './shapes';

@ApiTags('feed')
@Controller('v1/feed')
export class FeedController {
  constructor(private readonly feed: FeedReader) {}

  @Get()
  @Requires('events:read')
  @ApiResponse({ status: 200, type: FeedPage })
  list(@CurrentActor() actor: Actor, @Query() query: FeedQuery): Promise<FeedPage> {
    return this.feed.page(actor, query);
  }

  @Get(':event_id')
  @Requires('events:read')
  @ApiResponse({ status: 200, type: FeedEvent })
  read(@CurrentActor() actor: Actor, @Param('event_id') id: string): Promise<FeedEvent> {
    return this.feed.event(actor, id);
  }
}
