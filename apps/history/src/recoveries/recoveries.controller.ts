import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { Keyed, type KeyedRequest } from '@aviso/idempotency';
import { Answers, Refuses } from '@aviso/rest';
import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Recoveries } from './recoveries';
import { CreateRecovery, RecoveriesQuery, RecoveryPage, RecoveryView } from './shapes';

@ApiTags('Recoveries')
@Controller('v1/recoveries')
export class RecoveriesController {
  constructor(private readonly recoveries: Recoveries) {}

  @Post()
  @Requires('webhooks:operate')
  @Costly()
  @Answers(202, 'Send an endpoint what it missed', RecoveryView)
  @Refuses('not_found', 'endpoint_disabled', 'too_many_recoveries')
  start(
    @CurrentActor() actor: Actor,
    @Body() body: CreateRecovery,
    @Keyed() keyed?: KeyedRequest,
  ): Promise<RecoveryView> {
    return this.recoveries.start(actor, body, keyed);
  }

  @Get()
  @Requires('webhooks:read')
  @Costly()
  @Answers(200, 'List recoveries, the newest first', RecoveryPage)
  list(@CurrentActor() actor: Actor, @Query() query: RecoveriesQuery): Promise<RecoveryPage> {
    return this.recoveries.list(actor, query);
  }

  @Get(':id')
  @Requires('webhooks:read')
  @Costly()
  @Answers(200, "Read a recovery's progress", RecoveryView)
  read(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<RecoveryView> {
    return this.recoveries.read(actor, id);
  }
}
