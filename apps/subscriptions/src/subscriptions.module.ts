import { Module } from '@nestjs/common';
import { BilteoController } from './dialects/bilteo.controller';
import { DteController } from './dialects/dte.controller';
import { SudteController } from './dialects/sudte.controller';
import { DisableConsumer } from './endpoints/disable.consumer';
import { EndpointCommands } from './endpoints/endpoint-commands';
import { EndpointQueries } from './endpoints/endpoint-queries';
import { EndpointSecrets } from './endpoints/endpoint-secrets';
import { EndpointsController } from './endpoints/endpoints.controller';
import { EndpointRow } from './endpoints/stream/endpoint.entity';
import { Relay } from './endpoints/stream/relay';
import { TestEvents } from './endpoints/test-events';
import { KeyRow } from './keys/key.entity';
import { Keys } from './keys/keys';
import { KeysController } from './keys/keys.controller';
import { TenantRow } from './tenants/tenant.entity';
import { Tenants } from './tenants/tenants';
import { TenantsController } from './tenants/tenants.controller';

export const SUBSCRIPTIONS_ENTITIES = [EndpointRow, KeyRow, TenantRow];

@Module({
  controllers: [
    EndpointsController,
    KeysController,
    TenantsController,
    DteController,
    SudteController,
    BilteoController,
    DisableConsumer,
  ],
  providers: [EndpointCommands, EndpointQueries, EndpointSecrets, TestEvents, Relay, Keys, Tenants],
})
export class SubscriptionsModule {
  static readonly entities = SUBSCRIPTIONS_ENTITIES;
}
