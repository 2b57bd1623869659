import { type Caller, Costly, CurrentCaller, GivesPayloads, Requires } from '@aviso/access';
import { Answers, Refuses } from '@aviso/rest';
import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import { PublishEvent } from '../rest/shapes';
import { recordRead, recordsRead } from './reads';
import { RejectedRecords } from './rejected-records';
import { RecordCorrection, RedrivenEvent, RejectedQuery, RejectedRecord, RejectedRecordPage } from './shapes';

const REFUSALS = [
  'null_value',
  'not_redrivable',
  'already_redriven',
  'schema_violation',
  'idempotency_conflict',
  'unstorable',
];

@ApiTags('Rejected records')
@Controller('v1/rejected-records')
export class RejectedRecordsController {
  constructor(private readonly records: RejectedRecords) {}

  @Get()
  @Requires('staff:operate')
  @GivesPayloads(recordsRead, { isInRealm: false })
  @Costly()
  @Answers(200, 'List the Kafka records that could not be events, newest first', RejectedRecordPage)
  list(@Query() query: RejectedQuery): Promise<RejectedRecordPage> {
    return this.records.page(query);
  }

  @Get(':id')
  @Requires('staff:operate')
  @GivesPayloads(recordRead, { isInRealm: false })
  @Answers(200, 'Read a rejected record whole', RejectedRecord)
  read(@Param('id') id: string): Promise<RejectedRecord> {
    return this.records.read(id);
  }

  @Post(':id/redrive')
  @Requires('staff:operate')
  @ApiBody({
    type: PublishEvent,
    required: false,
    description: "A corrected value, in place of the record's own.",
  })
  @Answers(202, 'Take a rejected record in again', RedrivenEvent)
  @Refuses(...REFUSALS)
  redrive(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() corrected: Buffer,
  ): Promise<RedrivenEvent> {
    return this.records.redrive(caller, id, corrected);
  }

  @Post(':id/correct')
  @Requires('staff:operate')
  @Answers(202, "Correct a rejected record's key, headers or value, and take it in again", RedrivenEvent)
  @Refuses(...REFUSALS)
  correct(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() correction: RecordCorrection,
  ): Promise<RedrivenEvent> {
    return this.records.correct(caller, id, correction);
  }
}
