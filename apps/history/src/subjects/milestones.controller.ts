import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import { listMilestones } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Answers, mapPage, PageOf, PageQuery, pageSize, readCursor, Refuses, toPage } from '@aviso/rest';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';
import { OriginField } from '../origins';
import { Subjects } from './subjects';

const POSITION = /^\d{1,15}$/;

class MilestonesQuery extends PageQuery {
  @OriginField()
  origin_tenant_id?: string;
}

class MilestoneView {
  @ApiProperty({ description: "The event's id." }) id!: string;
  @ApiProperty() type!: string;
  @ApiProperty() occurred_at!: Date;
  @ApiProperty({ description: 'False if it only recorded a state.' }) deliver!: boolean;
}

class MilestonePage extends PageOf(MilestoneView) {}

@ApiTags('Subjects')
@Controller('v1/subjects/:subject/events')
export class MilestonesController {
  constructor(
    private readonly database: Database,
    private readonly subjects: Subjects,
  ) {}

  @Get()
  @Requires('events:read')
  @Costly()
  @Answers(200, "List a document's events, the last accepted first", MilestonePage)
  @Refuses('ambiguous_subject')
  async list(
    @CurrentActor() actor: Actor,
    @Param('subject') subject: string,
    @Query() query: MilestonesQuery,
  ): Promise<MilestonePage> {
    const size = pageSize(query);
    const before = Number(readCursor(query, POSITION) ?? Number.MAX_SAFE_INTEGER);
    const { originTenantId } = await this.subjects.find(actor, subject, query.origin_tenant_id);
    const feed = await findFeed(this.database, actor);
    if (!feed) throw Refusal.notFound('subject');
    const rows = await listMilestones(
      this.database.planned,
      feed.id,
      { subject, originTenantId, before },
      size + 1,
    );
    return mapPage(
      toPage(rows, size, ({ position }) => String(position)),
      ({ position, ...event }) => event,
    );
  }
}
