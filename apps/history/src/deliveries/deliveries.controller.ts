import { type Actor, CurrentActor, GivesPayloads, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, Refuses } from '@aviso/rest';
import { Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Deliveries } from './deliveries';
import { DeliveriesQuery } from './deliveries.query';
import { GivesDelivery } from './delivery-read';
import { SentRequests } from './sent-requests';
import { DeliveryDetail, DeliveryPage, ResendView, SentRequest } from './views';

@ApiTags('Deliveries')
@Controller('v1/deliveries')
export class DeliveriesController {
  constructor(
    private readonly deliveries: Deliveries,
    private readonly requests: SentRequests,
  ) {}

  @Get()
  @Requires('webhooks:read')
  @Answers(200, 'List deliveries, newest first', DeliveryPage)
  list(@CurrentActor() actor: Actor, @Query() query: DeliveriesQuery): Promise<DeliveryPage> {
    return this.deliveries.list(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @GivesDelivery()
  @Answers(200, 'Read a delivery and its attempts', DeliveryDetail)
  read(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<DeliveryDetail> {
    return this.deliveries.read(actor, id);
  }

  @Get(':id/attempts/:number/request')
  @Requires('events:read')
  @GivesPayloads((_, { id, number }) => ({
    action: 'delivery.read',
    target: id,
    details: { attempt: Number(number) },
  }))
  @Answers(200, 'Read the headers and body that an attempt sent', SentRequest)
  @Refuses('body_mismatch')
  request(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Param('number') number: string,
  ): Promise<SentRequest> {
    return this.requests.read(actor, id, number);
  }

  @Post(':id/resend')
  @Requires('webhooks:operate')
  @Answers(202, 'Send a delivery again', ResendView)
  @Refuses('endpoint_disabled', 'endpoint_deleted')
  resend(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Keyed() request?: KeyedRequest,
  ): Promise<ResendView> {
    return this.deliveries.resend(actor, id, request);
  }
}
