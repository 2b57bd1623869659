import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import type { Delivery } from '@aviso/ledger';
import type { Page } from '@aviso/rest';
import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { Deliveries, type DeliveryDetail } from './deliveries';
import { DeliveriesQuery } from './deliveries.query';

@Controller('v1/deliveries')
export class DeliveriesController {
  constructor(private readonly deliveries: Deliveries) {}

  @Get()
  @Requires('webhooks:read')
  list(@CurrentActor() actor: Actor, @Query() query: DeliveriesQuery): Promise<Page<Delivery>> {
    return this.deliveries.list(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  read(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<DeliveryDetail> {
    return this.deliveries.read(actor, id);
  }

  @Post(':id/resend')
  @Requires('webhooks:write')
  @HttpCode(202)
  resend(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Keyed() request?: KeyedRequest,
  ): Promise<Partial<Delivery>> {
    return this.deliveries.resend(actor, id, request);
  }
}
