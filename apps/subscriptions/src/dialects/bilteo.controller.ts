import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, IgnoresUnknownFields, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { EndpointSecrets } from '../endpoints/endpoint-secrets';
import { DescriptionField, EditEndpoint, PatternsField, RollSecret, UrlField } from '../endpoints/requests';
import {
  CreatedEndpoint,
  EndpointPage,
  EndpointView,
  SavedEndpoint,
  SecretView,
} from '../endpoints/responses';
import { MistakenFor } from './mistaken-for';
import { DialectPageQuery } from './page-query';

@IgnoresUnknownFields()
class CreateBilteoEndpoint {
  @UrlField() url!: string;
  @DescriptionField() description?: string | null;
  @PatternsField() events?: string[] | null;
  @MistakenFor('events') eventos?: unknown;
}

@IgnoresUnknownFields()
class EditBilteoEndpoint extends EditEndpoint {
  @MistakenFor('events') eventos?: unknown;
}

@IgnoresUnknownFields()
class RollBilteoSecret extends RollSecret {}

@ApiTags('bilteo dialect')
@Controller('api/v1/webhook-endpoints')
export class BilteoController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
    private readonly secrets: EndpointSecrets,
  ) {}

  @Post()
  @Requires('webhooks:write')
  @Answers(201, 'Create an endpoint', CreatedEndpoint)
  @Refuses('too_many_endpoints')
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateBilteoEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, { ...body, profile: 'bilteo' }, keyed);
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

  @Patch(':id')
  @Requires('webhooks:write')
  @Answers(200, 'Change an endpoint', SavedEndpoint)
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: EditBilteoEndpoint,
  ): Promise<SavedEndpoint> {
    return this.commands.edit(actor, id, body);
  }

  @Post(':id/actions/roll-secret')
  @Requires('webhooks:write')
  @ApiBody({ type: RollBilteoSecret, required: false })
  @Answers(200, 'Replace the secret', SecretView)
  rollSecret(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: RollBilteoSecret,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<SecretView> {
    return this.secrets.roll(actor, id, body, keyed);
  }
}
