import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { RawJson } from '@aviso/raw-json';
import { Answers, Dialect } from '@aviso/rest';
import { Controller, Get, Param } from '@nestjs/common';
import { Subjects } from './subjects';

@Dialect('sudte')
@Controller('v1/documents')
export class SudteDocumentsController {
  constructor(private readonly subjects: Subjects) {}

  @Get(':id')
  @Requires('events:read')
  @Answers(200, "Read a document's latest data", {
    schema: { type: 'object', example: { id: 'doc_57', status: 'processed', total: '168.00' } },
  })
  async read(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<RawJson> {
    return new RawJson((await this.subjects.find(actor, id)).data);
  }
}
