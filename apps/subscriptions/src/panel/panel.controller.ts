import {
  type Actor,
  type Caller,
  CurrentActor,
  CurrentActorIfAny,
  CurrentCaller,
  Requires,
} from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, PageQuery } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Body, Controller, Delete, Get, Param, Post, Query, Req } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { TenantSettings } from '../tenant-settings/tenant-settings';
import { PanelLinks } from './panel-links';
import { presentCaller } from './present-caller';
import { ProfileListing } from './profile-listing';
import {
  CallerView,
  CreatePanelLink,
  DestinationTypeList,
  PanelLinkPage,
  PanelLinkView,
  ProfileList,
  ProfilesQuery,
} from './shapes';

@ApiTags('Panel')
@Controller('v1')
export class PanelController {
  constructor(
    private readonly links: PanelLinks,
    private readonly tenants: TenantSettings,
    private readonly profiles: ProfileListing,
    private readonly settings: Settings,
  ) {}

  @Post('panel-links')
  @Requires('tenant')
  @ApiBody({ type: CreatePanelLink, required: false })
  @Answers(201, 'Make a link that signs a tenant in to the panel', PanelLinkView)
  createLink(
    @CurrentActor() actor: Actor,
    @Body() body: CreatePanelLink,
    @Req() { protocol, host }: FastifyRequest,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<PanelLinkView> {
    return this.links.create(actor, body, `${protocol}://${host}`, keyed);
  }

  @Get('panel-links')
  @Requires('admin')
  @Answers(200, "List a tenant's panel links that have not expired", PanelLinkPage)
  listLinks(@CurrentActor() actor: Actor, @Query() query: PageQuery): Promise<PanelLinkPage> {
    return this.links.page(actor, query);
  }

  @Delete('panel-links/:id')
  @Requires('admin')
  @Answers(204, 'Revoke a panel link, with the links that made it or that it made')
  revokeLink(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.links.revoke(actor, id);
  }

  @Get('me')
  @Requires('tenant')
  @Answers(200, 'Tell whose credential this is', CallerView)
  async whoAmI(@CurrentCaller() caller: Caller): Promise<CallerView> {
    const tenant = caller.kind === 'tenant' ? await this.tenants.get(caller.realm.tenantId) : undefined;
    return presentCaller(caller, tenant?.name ?? null);
  }

  @Get('profiles')
  @Requires('tenant')
  @Answers(200, 'List the profiles that are on offer', ProfileList)
  listProfiles(
    @CurrentActorIfAny() actor: Actor | undefined,
    @Query() query: ProfilesQuery,
  ): Promise<ProfileList> {
    return this.profiles.list(actor, query);
  }

  @Get('destination-types')
  @Requires('tenant')
  @Answers(200, 'List the types of endpoint that are on offer', DestinationTypeList)
  listDestinationTypes(): DestinationTypeList {
    return { data: this.settings.destinationTypes };
  }
}
