import { Requires } from '@aviso/access';
import { Database } from '@aviso/postgres';
import { Answers } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { pageOfFailing } from './failing-endpoints';
import { FailingEndpointPage, FailingEndpointsQuery } from './failing-shapes';

@ApiTags('Stats')
@Controller('v1/failing-endpoints')
export class FailingEndpointsController {
  constructor(private readonly database: Database) {}

  @Get()
  @Requires('staff')
  @Answers(200, "List every tenant's endpoints whose last attempt failed", FailingEndpointPage)
  list(@Query() query: FailingEndpointsQuery): Promise<FailingEndpointPage> {
    return pageOfFailing(this.database.planned, query);
  }
}
