import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { DeliveryService, Fields, GrpcController, Id } from '@aviso/grpc';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { GrpcMethod } from '@nestjs/microservices';
import { Deliveries } from './deliveries';
import { DeliveriesQuery } from './deliveries.query';
import { GivesDelivery } from './delivery-read';
import type { DeliveryPage, ResendView } from './views';

const SERVICE = DeliveryService.name;

@GrpcController(DeliveryService)
export class DeliveriesGrpc {
  constructor(private readonly deliveries: Deliveries) {}

  @GrpcMethod(SERVICE)
  @Requires('webhooks:read')
  listDeliveries(
    @CurrentActor() actor: Actor,
    @Fields(DeliveriesQuery) query: DeliveriesQuery,
  ): Promise<DeliveryPage> {
    return this.deliveries.list(actor, query);
  }

  @GrpcMethod(SERVICE)
  @Requires('webhooks:read')
  @GivesDelivery()
  async getDelivery(@CurrentActor() actor: Actor, @Id() id: string): Promise<object> {
    const { attempts, data, ...delivery } = await this.deliveries.read(actor, id);
    return { delivery, attempts, data };
  }

  @GrpcMethod(SERVICE)
  @Requires('webhooks:operate')
  resendDelivery(
    @CurrentActor() actor: Actor,
    @Id() id: string,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<ResendView> {
    return this.deliveries.resend(actor, id, keyed);
  }
}
