import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { FeedService, Fields, GrpcController, Id } from '@aviso/grpc';
import { GrpcMethod } from '@nestjs/microservices';
import { GivesOne, GivesPage } from '../payload-reads';
import { FeedReader } from './feed';
import { type FeedEvent, type FeedPage, FeedQuery } from './shapes';

@GrpcController(FeedService)
export class FeedGrpc {
  constructor(private readonly feed: FeedReader) {}

  @GrpcMethod(FeedService.name)
  @Requires('events:read')
  @GivesPage<FeedEvent>('feed.read', ({ id }) => id)
  @Costly()
  listFeed(@CurrentActor() actor: Actor, @Fields(FeedQuery) query: FeedQuery): Promise<FeedPage> {
    return this.feed.page(actor, query);
  }

  @GrpcMethod(FeedService.name)
  @Requires('events:read')
  @GivesOne('event.read', 'id')
  async getEvent(@CurrentActor() actor: Actor, @Id() id: string): Promise<object> {
    return { event: await this.feed.event(actor, id) };
  }
}
