import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { IgnoresUnknownFields } from '@aviso/rest';
import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiResponse, ApiTags } from '@nestjs/swagger';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { EndpointSecrets } from '../endpoints/endpoint-secrets';
import { DescriptionField, EditEndpoint, PatternsField, RollSecret, UrlField } from '../endpoints/requests';
import { CreatedEndpoint, EndpointPage, EndpointView, SecretView } from '../endpoints/responses';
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
  @ApiResponse({ status: 201, type: CreatedEndpoint })
  create(
    @CurrentActor() actor: Actor,
    @Body() body: CreateBilteoEndpoint,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedEndpoint> {
    return this.commands.create(actor, { ...body, profile: 'bilteo' }, keyed);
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

  @Patch(':id')
  @Requires('webhooks:write')
  @ApiResponse({ status: 200, type: EndpointView })
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: EditBilteoEndpoint,
  ): Promise<EndpointView> {
    return this.commands.edit(actor, id, body);
  }

  @Post(':id/actions/roll-secret')
  @Requires('webhooks:write')
  @HttpCode(200)
  @ApiBody({ type: RollBilteoSecret, required: false })
  @ApiResponse({ status: 200, type: SecretView })
  rollSecret(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body() body: RollBilteoSecret,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<SecretView> {
    return this.secrets.roll(actor, id, body, keyed);
  }
}
