import { type Caller, CurrentCaller, Requires } from '@aviso/access';
import { Answers, PageQuery } from '@aviso/rest';
import { Controller, Delete, Get, Param, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { SessionPage } from './shapes';
import { StaffSessions } from './staff-sessions';

@ApiTags('Keys')
@Controller('v1/sessions')
export class SessionsController {
  constructor(private readonly sessions: StaffSessions) {}

  @Get()
  @Requires('admin')
  @Answers(200, 'List the sessions of staff who are signed in', SessionPage)
  list(@Query() query: PageQuery): Promise<SessionPage> {
    return this.sessions.page(query);
  }

  @Delete(':id')
  @Requires('admin')
  @Answers(204, 'Revoke a session, with the panel links that it made')
  revoke(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.sessions.revoke(caller, id);
  }
}
