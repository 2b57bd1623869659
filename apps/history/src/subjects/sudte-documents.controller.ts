import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { RawJson } from '@aviso/raw-json';
import { Controller, Get, Param } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import { Subjects } from './subjects';

@ApiTags('sudte dialect')
@Controller('v1/documents')
export class SudteDocumentsController {
  constructor(private readonly subjects: Subjects) {}

  @Get(':id')
  @Requires('events:read')
  @ApiResponse({
    status: 200,
    schema: { type: 'object' },
    description: "The `data` of the subject's latest event.",
  })
  async read(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<RawJson> {
    return new RawJson((await this.subjects.find(actor, id)).data);
  }
}
