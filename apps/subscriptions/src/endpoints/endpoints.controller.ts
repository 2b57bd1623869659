import { type Actor, CurrentActor } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { PageQuery } from '@aviso/rest';
import { Body, Controller, Delete, Get, Header, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { type ChangePage, ChangeQuery } from './changes';
import { EndpointCommands } from './endpoint-commands';
import { EndpointQueries } from './endpoint-queries';
import { EndpointSecrets } from './endpoint-secrets';
import { IfMatch } from './if-match';
import { CreateEndpoint, EditEndpoint, RollSecret, SendTest } from './requests';
import {
  CreatedEndpoint,
  EndpointPage,
  EndpointView,
  SavedEndpoint,
  SecretView,
  TestEventView,
} from './responses';
import { EndpointRoute } from './routes';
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
  @EndpointRoute.create(CreatedEndpoint, 'id_taken')
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, body, keyed);
  }

  @Get()
  @EndpointRoute.list()
  list(@CurrentActor() actor: Actor, @Query() query: PageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @Get(':id')
  @EndpointRoute.get()
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<EndpointView> {
    return this.queries.get(actor, id);
  }

  @Patch(':id')
  @EndpointRoute.edit()
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: EditEndpoint,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<SavedEndpoint> {
    return this.commands.edit(actor, id, body, { keyed, versions });
  }

  @Delete(':id')
  @EndpointRoute.delete()
  delete(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<void> {
    return this.commands.delete(actor, id, { keyed, versions });
  }

  @Post(':id/roll-secret')
  @EndpointRoute.rollSecret(RollSecret)
  rollSecret(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: RollSecret,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<SecretView> {
    return this.secrets.roll(actor, id, body, keyed, versions);
  }

  @Get(':id/secret')
  @Header('Cache-Control', 'no-store')
  @EndpointRoute.revealSecret()
  revealSecret(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<SecretView> {
    return this.secrets.reveal(actor, id);
  }

  @Post(':id/test')
  @ApiBody({ type: SendTest, required: false })
  @EndpointRoute.test()
  test(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() _body: SendTest,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<TestEventView> {
    return this.tests.send(actor, id, keyed);
  }

  @Get(':id/changes')
  @EndpointRoute.changes()
  changes(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Query() query: ChangeQuery,
  ): Promise<ChangePage> {
    return this.queries.changes(actor, id, query);
  }
}
