import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { RawJson } from '@aviso/raw-json';
import { Answers, Refuses, Dialect } from '@aviso/rest';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { OriginQuery } from '../origins';
import { GivesOne } from '../payload-reads';
import { Subjects } from './subjects';

@Dialect('sudte')
@Controller('v1/documents')
export class SudteDocumentsController {
  constructor(private readonly subjects: Subjects) {}

  @Get(':id')
  @Requires('events:read')
  @GivesOne('subject.read', 'id')
  @Answers(200, "Read a document's latest data", {
    schema: { type: 'object', example: { id: 'doc_57', status: 'processed', total: '168.00' } },
  })
  @Refuses('ambiguous_subject')
  async read(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Query() query: OriginQuery,
  ): Promise<RawJson> {
    return new RawJson((await this.subjects.find(actor, id, query.origin_tenant_id)).data);
  }
}
