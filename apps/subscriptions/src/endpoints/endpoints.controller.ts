import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { PageQuery } from '@aviso/rest';
import { Body, Controller, Delete, Get, Header, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiResponse, ApiTags } from '@nestjs/swagger';
import { ChangePage } from './changes';
import { EndpointCommands } from './endpoint-commands';
import { EndpointQueries } from './endpoint-queries';
import { EndpointSecrets } from './endpoint-secrets';
import { CreateEndpoint, EditEndpoint, RollSecret, SendTest } from './requests';
import { CreatedEndpoint, EndpointPage, EndpointView, SecretView, TestEventView } from './responses';
import { TestEvents } from './test-events';

@ApiTags('Endpoints')
@Controller('v1/endpoints')
export class EndpointsController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
    private readonly secrets: EndpointSecrets,
    private readonly tests: TestEvents,
  ) {}

  @Post()
  @Requires('webhooks:write')
  @ApiResponse({ status: 201, type: CreatedEndpoint })
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, body, keyed);
  }

  @Get()
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: EndpointPage })
  list(@CurrentActor() actor: Actor, @Query() query: PageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: EndpointView })
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<EndpointView> {
    return this.queries.get(actor, id);
  }

  @Patch(':id')
  @Requires('webhooks:write')
  @ApiResponse({ status: 200, type: EndpointView })
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: EditEndpoint,
  ): Promise<EndpointView> {
    return this.commands.edit(actor, id, body);
  }

  @Delete(':id')
  @Requires('webhooks:write')
  @HttpCode(204)
  delete(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.commands.delete(actor, id);
  }

  @Post(':id/roll-secret')
  @Requires('webhooks:write')
  @HttpCode(200)
  @ApiBody({ type: RollSecret, required: false })
  @ApiResponse({ status: 200, type: SecretView })
  rollSecret(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: RollSecret,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<SecretView> {
    return this.secrets.roll(actor, id, body, keyed);
  }

  @Get(':id/secret')
  @Requires('webhooks:write')
  @Header('Cache-Control', 'no-store')
  @ApiResponse({ status: 200, type: SecretView })
  revealSecret(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<SecretView> {
    return this.secrets.reveal(actor, id);
  }

  @Post(':id/test')
  @Requires('webhooks:write')
  @HttpCode(202)
  @ApiBody({ type: SendTest, required: false })
  @ApiResponse({ status: 202, type: TestEventView })
  test(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() _body: SendTest,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<TestEventView> {
    return this.tests.send(actor, id, keyed);
  }

  @Get(':id/changes')
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: ChangePage })
  changes(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<ChangePage> {
    return this.queries.changes(actor, id, query);
  }
}
