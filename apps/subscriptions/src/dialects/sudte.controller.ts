import { type Actor, CurrentActor } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Dialect, IgnoresUnknownFields } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { OptionField } from '../endpoints/option-shapes';
import { UrlField } from '../endpoints/requests';
import type { CreatedEndpoint, EndpointPage, EndpointView, TestEventView } from '../endpoints/responses';
import { EndpointRoute } from '../endpoints/routes';
import { TestEvents } from '../endpoints/test-events';
import { MistakenFor } from './mistaken-for';
import { DialectPageQuery } from './page-query';

@IgnoresUnknownFields()
class CreateSudteEndpoint {
  @UrlField() url!: string;
  @OptionField('events') events?: string[] | null;
  @MistakenFor('events') eventos?: unknown;
}

@Dialect('sudte')
@Controller('v1/webhook-endpoints')
export class SudteController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
    private readonly tests: TestEvents,
  ) {}

  @Post()
  @EndpointRoute.create()
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateSudteEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, { ...body, profile: 'sudte' }, keyed);
  }

  @Get()
  @EndpointRoute.list()
  list(@CurrentActor() actor: Actor, @Query() query: DialectPageQuery): Promise<EndpointPage> {
    return this.queries.page(actor, query);
  }

  @Get(':id')
  @EndpointRoute.get()
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<EndpointView> {
    return this.queries.get(actor, id);
  }

  @Delete(':id')
  @EndpointRoute.delete()
  delete(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.commands.delete(actor, id);
  }

  @Post(':id/test')
  @EndpointRoute.test()
  test(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<TestEventView> {
    return this.tests.send(actor, id, keyed);
  }
}
