import { Requires } from '@aviso/access';
import { Body, Controller, Delete, Get, HttpCode, Param, Put } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { PutTenant, TenantView } from './shapes';
import { Tenants } from './tenants';

@ApiTags('Tenants')
@Controller('v1/tenants')
export class TenantsController {
  constructor(private readonly tenants: Tenants) {}

  @Put(':id')
  @Requires('admin')
  @ApiResponse({ status: 200, type: TenantView })
  put(@Param('id') id: string, @Body() body: PutTenant): Promise<TenantView> {
    return this.tenants.put(id, body);
  }

  @Get(':id')
  @Requires('admin')
  @ApiResponse({ status: 200, type: TenantView })
  get(@Param('id') id: string): Promise<TenantView> {
    return this.tenants.get(id);
  }

  @Delete(':id')
  @Requires('admin')
  @HttpCode(202)
  erase(@Param('id') id: string): Promise<void> {
    return this.tenants.erase(id);
  }
}
