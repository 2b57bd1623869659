import { Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { SourceList } from './shapes';
import { SourceReport } from './source-report';

@ApiTags('Sources')
@Controller('v1/sources')
export class SourcesController {
  constructor(private readonly report: SourceReport) {}

  @Get()
  @Requires('staff')
  @Answers(200, 'List the topics and tables that events are taken from, with the state of each', SourceList)
  list(): Promise<SourceList> {
    return this.report.list();
  }
}
