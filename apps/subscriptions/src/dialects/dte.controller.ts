import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, IgnoresUnknownFields, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';
import { Warning } from '../catalogue/shapes';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { PatternsField, UrlField } from '../endpoints/requests';
import type { CreatedEndpoint, EndpointView } from '../endpoints/responses';
import { MistakenFor } from './mistaken-for';

@IgnoresUnknownFields()
class CreateDteWebhook {
  @UrlField() url!: string;
  @PatternsField() eventos?: string[] | null;
  @MistakenFor('eventos') events?: unknown;
}

class DteWebhook {
  @ApiProperty() id!: string;
  @ApiProperty() url!: string;
  @ApiProperty({ type: [String] }) eventos!: readonly string[];
}

class CreatedDteWebhook extends DteWebhook {
  @ApiProperty({ description: 'Never shown again.' }) secreto!: string;
  @ApiProperty({ type: [Warning], required: false }) warnings?: Warning[];
}

@ApiTags('dte dialect')
@Controller('api/v1/dte/webhooks')
export class DteController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
  ) {}

  @Post()
  @Requires('webhooks:write')
  @Answers(201, 'Create an endpoint', CreatedDteWebhook)
  @Refuses('too_many_endpoints')
  async create(
    @CurrentActor() actor: Actor,
    @Body() { url, eventos }: CreateDteWebhook,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedDteWebhook> {
    return toCreated(await this.commands.create(actor, { url, events: eventos, profile: 'dte' }, keyed));
  }

  @Get()
  @Requires('webhooks:read')
  @Answers(200, 'List the endpoints', [DteWebhook])
  async list(@CurrentActor() actor: Actor): Promise<DteWebhook[]> {
    return (await this.queries.all(actor)).map(toWebhook);
  }

  @Delete(':id')
  @Requires('webhooks:write')
  @Answers(204, 'Delete an endpoint, and fail what is pending for it')
  delete(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.commands.delete(actor, id);
  }
}

function toWebhook({ id, url, events }: EndpointView): DteWebhook {
  return { id, url, eventos: events };
}

function toCreated(endpoint: CreatedEndpoint): CreatedDteWebhook {
  return { ...toWebhook(endpoint), secreto: endpoint.secret, warnings: endpoint.warnings };
}
