import { type Actor, CurrentActor } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Dialect, IgnoresUnknownFields } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Warning } from '../catalogue/shapes';
import { EndpointCommands } from '../endpoints/endpoint-commands';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import { OptionField } from '../endpoints/option-shapes';
import { UrlField } from '../endpoints/requests';
import type { CreatedEndpoint, EndpointView } from '../endpoints/responses';
import { EndpointRoute } from '../endpoints/routes';
import { MistakenFor } from './mistaken-for';

@IgnoresUnknownFields()
class CreateDteWebhook {
  @UrlField() url!: string;
  @OptionField('events') eventos?: string[] | null;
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

@Dialect('dte')
@Controller('api/v1/dte/webhooks')
export class DteController {
  constructor(
    private readonly commands: EndpointCommands,
    private readonly queries: EndpointQueries,
  ) {}

  @Post()
  @EndpointRoute.create(CreatedDteWebhook)
  async create(
    @CurrentActor() actor: Actor,
    @Body() { url, eventos }: CreateDteWebhook,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedDteWebhook> {
    return toCreated(await this.commands.create(actor, { url, events: eventos, profile: 'dte' }, keyed));
  }

  @Get()
  @EndpointRoute.list([DteWebhook])
  async list(@CurrentActor() actor: Actor): Promise<DteWebhook[]> {
    return (await this.queries.all(actor)).map(toWebhook);
  }

  @Delete(':id')
  @EndpointRoute.delete()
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
