import { type Caller, CurrentCaller, Requires } from '@aviso/access';
import { Answers } from '@aviso/rest';
import { Body, Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Importer } from './importer';
import { ImportResults, ImportRows } from './shapes';

@ApiTags('Tenants')
@Controller('v1/import')
export class ImportController {
  constructor(private readonly importer: Importer) {}

  @Post()
  @Requires('admin')
  @Answers(200, 'Move tenants, keys and endpoints in, or check them', ImportResults)
  importRows(@CurrentCaller() caller: Caller, @Body() body: ImportRows): Promise<ImportResults> {
    return this.importer.run(caller, body);
  }
}
