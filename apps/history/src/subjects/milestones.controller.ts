import { type Actor, Costly, CurrentActor, Requires } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import { findSubject, listMilestones } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Answers, mapPage, PageOf, PageQuery, pageSize, readCursor, toPage } from '@aviso/rest';
import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiProperty, ApiTags } from '@nestjs/swagger';

const POSITION = /^\d{1,15}$/;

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
  constructor(private readonly database: Database) {}

  @Get()
  @Requires('events:read')
  @Costly()
  @Answers(200, "List a document's events, the last accepted first", MilestonePage)
  async list(
    @CurrentActor() actor: Actor,
    @Param('subject') subject: string,
    @Query() query: PageQuery,
  ): Promise<MilestonePage> {
    const size = pageSize(query);
    const before = Number(readCursor(query, POSITION) ?? Number.MAX_SAFE_INTEGER);
    const feed = await findFeed(this.database, actor);
    if (!feed || !(await findSubject(this.database, feed.id, subject))) throw Refusal.notFound('subject');
    const rows = await listMilestones(this.database.planned, feed.id, { subject, before }, size + 1);
    return mapPage(
      toPage(rows, size, ({ position }) => String(position)),
      ({ position, ...event }) => event,
    );
  }
}
