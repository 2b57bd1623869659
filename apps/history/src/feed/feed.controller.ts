import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { Answers, Refuses } from '@aviso/rest';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { GivesOne, GivesPage } from '../payload-reads';
import { FeedReader } from './feed';
import { FeedEvent, FeedPage, FeedQuery } from './shapes';

@ApiTags('Feed')
@Controller('v1/feed')
export class FeedController {
  constructor(private readonly feed: FeedReader) {}

  @Get()
  @Requires('events:read')
  @GivesPage<FeedEvent>('feed.read', ({ id }) => id)
  @Costly()
  @Answers(200, 'Read the feed, oldest first', FeedPage)
  @Refuses('cursor_expired')
  list(@CurrentActor() actor: Actor, @Query() query: FeedQuery): Promise<FeedPage> {
    return this.feed.page(actor, query);
  }

  @Get(':event_id')
  @Requires('events:read')
  @GivesOne('event.read', 'event_id')
  @Answers(200, 'Read an event', FeedEvent)
  read(@CurrentActor() actor: Actor, @Param('event_id') id: string): Promise<FeedEvent> {
    return this.feed.event(actor, id);
  }
}
