import { type Caller, CurrentCaller, Requires } from '@aviso/access';
import { Answers, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Patch, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { PatchTenant, PutTenant, TenantPage, TenantsQuery, TenantView } from '../tenant-settings/shapes';
import { TenantSettings } from '../tenant-settings/tenant-settings';
import { TenantEraser } from './tenant-eraser';

@ApiTags('Tenants')
@Controller('v1/tenants')
export class TenantsController {
  constructor(
    private readonly tenants: TenantSettings,
    private readonly eraser: TenantEraser,
  ) {}

  @Get()
  @Requires('staff')
  @Answers(200, 'List the tenants that have settings, a key, an endpoint or events', TenantPage)
  list(@Query() query: TenantsQuery): Promise<TenantPage> {
    return this.tenants.page(query);
  }

  @Put(':id')
  @Requires('admin')
  @Answers(200, "Replace a tenant's settings", TenantView)
  put(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() body: PutTenant,
  ): Promise<TenantView> {
    return this.tenants.put(caller, id, body);
  }

  @Patch(':id')
  @Requires('admin')
  @Answers(200, "Change some of a tenant's settings", TenantView)
  patch(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() body: PatchTenant,
  ): Promise<TenantView> {
    return this.tenants.patch(caller, id, body);
  }

  @Get(':id')
  @Requires('staff')
  @Answers(200, "Read a tenant's settings", TenantView)
  @Refuses('invalid_input')
  get(@Param('id') id: string): Promise<TenantView> {
    return this.tenants.get(id);
  }

  @Delete(':id')
  @Requires('admin')
  @Answers(202, 'Erase a tenant and all that is stored of it but its audit log')
  @Refuses('invalid_input', 'legal_hold')
  erase(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.eraser.erase(caller, id);
  }
}
