import { type Caller, CurrentCaller, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, Refuses } from '@aviso/rest';
import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Keys } from './keys';
import { CreateKey, KeyQuery } from './requests';
import { CreatedKey, KeyPage, KeyView } from './responses';

@ApiTags('Keys')
@Controller('v1/keys')
export class KeysController {
  constructor(private readonly keys: Keys) {}

  @Post()
  @Requires('admin')
  @Answers(201, 'Create a key, or move one in', CreatedKey)
  @Refuses('key_taken')
  create(
    @CurrentCaller() caller: Caller,
    @Body() body: CreateKey,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<CreatedKey> {
    return this.keys.create(caller, body, keyed);
  }

  @Get()
  @Requires('admin')
  @Answers(200, 'List the keys', KeyPage)
  list(@Query() query: KeyQuery): Promise<KeyPage> {
    return this.keys.page(query);
  }

  @Get(':id')
  @Requires('admin')
  @Answers(200, 'Read a key', KeyView)
  get(@Param('id') id: string): Promise<KeyView> {
    return this.keys.get(id);
  }

  @Delete(':id')
  @Requires('admin')
  @Answers(204, 'Revoke a key')
  revoke(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.keys.revoke(caller, id);
  }
}
