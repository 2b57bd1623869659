import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, PageQuery, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Header, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { ChangePage } from './changes';
import { EndpointCommands } from './endpoint-commands';
import { EndpointQueries } from './endpoint-queries';
import { EndpointSecrets } from './endpoint-secrets';
import { CreateEndpoint, EditEndpoint, RollSecret, SendTest } from './requests';
import {
  CreatedEndpoint,
  EndpointPage,
  EndpointView,
  SavedEndpoint,
  SecretView,
  TestEventView,
} from './responses';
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
  @Answers(201, 'Create an endpoint', CreatedEndpoint)
  @Refuses('too_many_endpoints', 'id_taken')
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, body, keyed);
  }

  @Get()
  @Requires('webhooks:read')
  @Answers(200, 'List the endpoints', EndpointPage)
  list(@CurrentActor() actor: Actor, @Query() query: PageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @Answers(200, 'Read an endpoint', EndpointView)
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<EndpointView> {
    return this.queries.get(actor, id);
  }

  @Patch(':id')
  @Requires('webhooks:write')
  @Answers(200, 'Change an endpoint', SavedEndpoint)
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: EditEndpoint,
  ): Promise<SavedEndpoint> {
    return this.commands.edit(actor, id, body);
  }

  @Delete(':id')
  @Requires('webhooks:write')
  @Answers(204, 'Delete an endpoint, and fail what is pending for it')
  delete(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.commands.delete(actor, id);
  }

  @Post(':id/roll-secret')
  @Requires('webhooks:write')
  @ApiBody({ type: RollSecret, required: false })
  @Answers(200, 'Replace the secret', SecretView)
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
  @Answers(200, 'Reveal the secret, where the profile allows it', SecretView)
  @Refuses('secret_not_revealable')
  revealSecret(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<SecretView> {
    return this.secrets.reveal(actor, id);
  }

  @Post(':id/test')
  @Requires('webhooks:write')
  @ApiBody({ type: SendTest, required: false })
  @Answers(202, 'Send a test event', TestEventView)
  @Refuses('endpoint_disabled')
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
  @Answers(200, 'List who changed what', ChangePage)
  changes(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<ChangePage> {
    return this.queries.changes(actor, id, query);
  }
}
