import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, IgnoresUnknownFields, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { PatternsField, UrlField } from '../endpoints/requests';
import { CreatedEndpoint, EndpointPage, EndpointView, TestEventView } from '../endpoints/responses';
import { TestEvents } from '../endpoints/test-events';
import { MistakenFor } from './mistaken-for';
import { DialectPageQuery } from './page-query';

@IgnoresUnknownFields()
class CreateSudteEndpoint {
  @UrlField() url!: string;
  @PatternsField() events?: string[] | null;
  @MistakenFor('events') eventos?: unknown;
}

@ApiTags('sudte dialect')
@Controller('v1/webhook-endpoints')
export class SudteController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
    private readonly tests: TestEvents,
  ) {}

  @Post()
  @Requires('webhooks:write')
  @Answers(201, 'Create an endpoint', CreatedEndpoint)
  @Refuses('too_many_endpoints')
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateSudteEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, { ...body, profile: 'sudte' }, keyed);
  }

  @Get()
  @Requires('webhooks:read')
  @Answers(200, 'List the endpoints', EndpointPage)
  list(@CurrentActor() actor: Actor, @Query() query: DialectPageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @Answers(200, 'Read an endpoint', EndpointView)
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<EndpointView> {
    return this.queries.get(actor, id);
  }

  @Delete(':id')
  @Requires('webhooks:write')
  @Answers(204, 'Delete an endpoint, and fail what is pending for it')
  delete(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.commands.delete(actor, id);
  }

  @Post(':id/test')
  @Requires('webhooks:write')
  @Answers(202, 'Send a test event', TestEventView)
  @Refuses('endpoint_disabled')
  test(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<TestEventView> {
    return this.tests.send(actor, id, keyed);
  }
}
