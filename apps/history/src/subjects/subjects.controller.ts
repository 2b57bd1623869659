import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { LIMITS, textRule } from '@aviso/contracts';
import type { SubjectState } from '@aviso/ledger-history';
import { RawJson } from '@aviso/raw-json';
import {
  Answers,
  mapPage,
  OptionalField,
  PageOf,
  PageQuery,
  pageSize,
  readCursor,
  Refuses,
} from '@aviso/rest';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';
import { OriginField, originFilter, OriginProperty, OriginQuery } from '../origins';
import { GivesOne, GivesPage } from '../payload-reads';
import { Subjects } from './subjects';

const CURSOR = /^[^\0]+$/;

class SubjectsQuery extends PageQuery {
  @OptionalField(textRule(LIMITS.subjectLength), {
    description: 'Only this one. It serves for `.` and `..` too, which a path cannot hold.',
  })
  subject?: string;

  @OriginField()
  origin_tenant_id?: string;
}

class SubjectView {
  @ApiProperty() subject!: string;
  @OriginProperty() origin_tenant_id!: string | null;
  @ApiProperty({ description: "The latest event's id." }) id!: string;
  @ApiProperty() type!: string;
  @ApiProperty() occurred_at!: Date;
  @ApiProperty({ type: Object, description: 'Byte for byte as published.' }) data!: RawJson;
}

class SubjectsPage extends PageOf(SubjectView) {}

@ApiTags('Subjects')
@Controller('v1/subjects')
export class SubjectsController {
  constructor(private readonly subjects: Subjects) {}

  @Get()
  @Requires('events:read')
  @GivesPage<SubjectView>('subject.read', ({ subject }) => subject)
  @Costly()
  @Answers(200, "List each document's latest event", SubjectsPage)
  async list(@CurrentActor() actor: Actor, @Query() query: SubjectsQuery): Promise<SubjectsPage> {
    const originTenantId = originFilter(actor, query.origin_tenant_id);
    const filter = { subject: query.subject, originTenantId, after: readCursor(query, CURSOR) ?? '' };
    return mapPage(await this.subjects.bySubject(actor, filter, pageSize(query)), present);
  }

  @Get(':subject')
  @Requires('events:read')
  @GivesOne('subject.read', 'subject')
  @Answers(200, "Read a document's latest event", SubjectView)
  @Refuses('ambiguous_subject')
  async read(
    @CurrentActor() actor: Actor,
    @Param('subject') subject: string,
    @Query() query: OriginQuery,
  ): Promise<SubjectView> {
    return present(await this.subjects.find(actor, subject, query.origin_tenant_id));
  }
}

function present({ subject, originTenantId, eventId, type, occurredAt, data }: SubjectState): SubjectView {
  return {
    subject,
    origin_tenant_id: originTenantId,
    id: eventId,
    type,
    occurred_at: occurredAt,
    data: new RawJson(data),
  };
}
