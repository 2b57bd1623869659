import { type Actor, CurrentActor } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Dialect, IgnoresUnknownFields } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { EndpointSecrets } from '../endpoints/endpoint-secrets';
import { OptionField } from '../endpoints/option-shapes';
import { IfMatch } from '../endpoints/if-match';
import { EditEndpoint, RollSecret, UrlField } from '../endpoints/requests';
import type {
  CreatedEndpoint,
  EndpointPage,
  EndpointView,
  SavedEndpoint,
  SecretView,
} from '../endpoints/responses';
import { EndpointRoute } from '../endpoints/routes';
import { MistakenFor } from './mistaken-for';
import { DialectPageQuery } from './page-query';

@IgnoresUnknownFields()
class CreateBilteoEndpoint {
  @UrlField() url!: string;
  @OptionField('description') description?: string | null;
  @OptionField('events') events?: string[] | null;
  @MistakenFor('events') eventos?: unknown;
}

@IgnoresUnknownFields()
class EditBilteoEndpoint extends EditEndpoint {
  @MistakenFor('events') eventos?: unknown;
}

@IgnoresUnknownFields()
class RollBilteoSecret extends RollSecret {}

@Dialect('bilteo')
@Controller('api/v1/webhook-endpoints')
export class BilteoController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
    private readonly secrets: EndpointSecrets,
  ) {}

  @Post()
  @EndpointRoute.create()
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateBilteoEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, { ...body, profile: 'bilteo' }, keyed);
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

  @Patch(':id')
  @EndpointRoute.edit()
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: EditBilteoEndpoint,
    @Keyed() keyed?: KeyedRequest,
    @IfMatch() versions?: number[],
  ): Promise<SavedEndpoint> {
    return this.commands.edit(actor, id, body, { keyed, versions });
  }

  @Post(':id/actions/roll-secret')
  @EndpointRoute.rollSecret(RollBilteoSecret)
  rollSecret(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: RollBilteoSecret,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<SecretView> {
    return this.secrets.roll(actor, id, body, keyed);
  }
}
