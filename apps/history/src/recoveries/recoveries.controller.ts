import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { Recoveries } from './recoveries';
import { CreateRecovery, RecoveryView } from './shapes';

@ApiTags('recoveries')
@Controller('v1/recoveries')
export class RecoveriesController {
  constructor(private readonly recoveries: Recoveries) {}

  @Post()
  @Requires('webhooks:write')
  @HttpCode(202)
  @ApiResponse({ status: 202, type: RecoveryView })
  start(
    @CurrentActor() actor: Actor,
    @Body() body: CreateRecovery,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<RecoveryView> {
    return this.recoveries.start(actor, body, keyed);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @ApiResponse({ status: 200, type: RecoveryView })
  read(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<RecoveryView> {
    return this.recoveries.read(actor, id);
  }
}
