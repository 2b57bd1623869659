import { type Actor, Costly, CurrentActorIfAny, Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AuditLog } from './audit-log';
import { AuditPage, AuditQuery } from './shapes';

@ApiTags('Audit log')
@Controller('v1/audit')
export class AuditLogController {
  constructor(private readonly log: AuditLog) {}

  @Get()
  @Requires('audit:read')
  @Costly()
  @Answers(200, "List the audit log, newest first: a tenant's own part, or all of it for an admin", AuditPage)
  list(@CurrentActorIfAny() actor: Actor | undefined, @Query() query: AuditQuery): Promise<AuditPage> {
    return this.log.page(actor, query);
  }
}
