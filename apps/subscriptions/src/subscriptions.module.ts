import { Module } from '@nestjs/common';
import { Catalogue } from './catalogue/catalogue';
import { EventTypeRow } from './catalogue/event-type.entity';
import { EventTypesController } from './catalogue/event-types.controller';
import { BilteoController } from './dialects/bilteo.controller';
import { DteController } from './dialects/dte.controller';
import { SudteController } from './dialects/sudte.controller';
import { CertificateWatcher } from './endpoints/certificate-watcher';
import { DestinationVetter } from './endpoints/destination-vetter';
import { DisableConsumer } from './endpoints/disable.consumer';
import { EndpointCommands } from './endpoints/endpoint-commands';
import { EndpointQueries } from './endpoints/endpoint-queries';
import { EndpointSecrets } from './endpoints/endpoint-secrets';
import { EndpointsController } from './endpoints/endpoints.controller';
import { EndpointsGrpc } from './endpoints/endpoints.grpc';
import { PreviewController } from './endpoints/preview/preview.controller';
import { Previews } from './endpoints/preview/previews';
import { EndpointRow } from './endpoints/stream/endpoint.entity';
import { Relay } from './endpoints/stream/relay';
import { TestEvents } from './endpoints/test-events';
import { EndpointPlanner } from './import/endpoint-planner';
import { ImportController } from './import/import.controller';
import { Importer } from './import/importer';
import { KeyPlanner } from './import/key-planner';
import { KeyRow } from './keys/key.entity';
import { Keys } from './keys/keys';
import { KeysController } from './keys/keys.controller';
import { PanelFiles } from './panel/panel-files';
import { PanelLinks } from './panel/panel-links';
import { PanelController } from './panel/panel.controller';
import { SessionsController } from './sign-in/sessions.controller';
import { StaffSignIn } from './sign-in/sign-in';
import { SignInController } from './sign-in/sign-in.controller';
import { StaffSessions } from './sign-in/staff-sessions';
import { ProfileListing } from './panel/profile-listing';
import { TenantRow } from './tenant-settings/tenant.entity';
import { TenantSettings } from './tenant-settings/tenant-settings';
import { TenantEraser } from './tenants/tenant-eraser';
import { TenantsController } from './tenants/tenants.controller';

export const SUBSCRIPTIONS_ENTITIES = [EndpointRow, EventTypeRow, KeyRow, TenantRow];

@Module({
  controllers: [
    EndpointsController,
    EndpointsGrpc,
    PreviewController,
    EventTypesController,
    KeysController,
    ImportController,
    TenantsController,
    PanelController,
    SessionsController,
    SignInController,
    DteController,
    SudteController,
    BilteoController,
    DisableConsumer,
  ],
  providers: [
    Catalogue,
    CertificateWatcher,
    DestinationVetter,
    EndpointCommands,
    EndpointQueries,
    EndpointSecrets,
    TestEvents,
    Previews,
    Relay,
    Keys,
    Importer,
    KeyPlanner,
    EndpointPlanner,
    TenantSettings,
    TenantEraser,
    PanelLinks,
    PanelFiles,
    StaffSessions,
    StaffSignIn,
    ProfileListing,
  ],
})
export class SubscriptionsModule {
  static readonly entities = SUBSCRIPTIONS_ENTITIES;
}
