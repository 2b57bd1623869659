import { type Actor, CurrentActor, Public, Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Logs } from './logs';
import { CHECKPOINT_TEXT, ConsistencyProof, ConsistencyQuery, VerifierKeyList } from './shapes';

@ApiTags('Evidence')
@Controller('v1/evidence')
export class LogController {
  constructor(private readonly logs: Logs) {}

  @Get('keys')
  @Public()
  @Answers(200, 'List the public keys that have signed checkpoints', VerifierKeyList)
  keys(): Promise<VerifierKeyList> {
    return this.logs.verifierKeys();
  }

  @Get('checkpoint')
  @Requires('webhooks:read')
  @Answers(200, "Get the latest checkpoint of the tenant's log", CHECKPOINT_TEXT)
  checkpoint(@CurrentActor() actor: Actor): Promise<string> {
    return this.logs.checkpoint(actor);
  }

  @Get('consistency')
  @Requires('webhooks:read')
  @Answers(200, 'Prove that a later checkpoint extends an earlier one', ConsistencyProof)
  consistency(@CurrentActor() actor: Actor, @Query() query: ConsistencyQuery): Promise<ConsistencyProof> {
    return this.logs.consistency(actor, query);
  }
}
