import { Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Body, Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { Keys } from './keys';
import { CreateKey, KeyQuery } from './requests';
import { CreatedKey, KeyPage, KeyView } from './responses';

@ApiTags('Keys')
@Controller('v1/keys')
export class KeysController {
  constructor(private readonly keys: Keys) {}

  @Post()
  @Requires('admin')
  @ApiResponse({ status: 201, type: CreatedKey })
  create(@Body() body: CreateKey, @Keyed() keyed?: KeyedRequest): Promise<CreatedKey> {
    return this.keys.create(body, keyed);
  }

  @Get()
  @Requires('admin')
  @ApiResponse({ status: 200, type: KeyPage })
  list(@Query() query: KeyQuery): Promise<KeyPage> {
    return this.keys.page(query);
  }

  @Get(':id')
  @Requires('admin')
  @ApiResponse({ status: 200, type: KeyView })
  get(@Param('id') id: string): Promise<KeyView> {
    return this.keys.get(id);
  }

  @Delete(':id')
  @Requires('admin')
  @HttpCode(204)
  revoke(@Param('id') id: string): Promise<void> {
    return this.keys.revoke(id);
  }
}
