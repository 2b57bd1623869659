import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { IgnoresUnknownFields } from '@aviso/rest';
import { Body, Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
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
  @ApiResponse({ status: 201, type: CreatedEndpoint })
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateSudteEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, { ...body, profile: 'sudte' }, keyed);
  }

  @Get()
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: EndpointPage })
  list(@CurrentActor() actor: Actor, @Query() query: DialectPageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: EndpointView })
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<EndpointView> {
    return this.queries.get(actor, id);
  }

  @Delete(':id')
  @Requires('webhooks:write')
  @HttpCode(204)
  delete(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.commands.delete(actor, id);
  }

  @Post(':id/test')
  @Requires('webhooks:write')
  @HttpCode(202)
  @ApiResponse({ status: 202, type: TestEventView })
  test(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<TestEventView> {
    return this.tests.send(actor, id, keyed);
  }
}
