import { type Actor, CurrentActor, Requires } from '@aviso/access';
import { Answers, Refuses } from '@aviso/rest';
import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { DeliveryExports } from './delivery-exports';
import { ExportQuery } from './export.query';

const FILES = {
  'text/csv': { schema: { type: 'string' }, example: 'created_at,delivery_id,event_id,subject,…' },
  'application/jsonl': { schema: { type: 'string' }, example: '{"created_at":"2026-10-12T16:15:00.000Z",…}' },
};

@ApiTags('Deliveries')
@Controller('v1/exports')
export class ExportsController {
  constructor(private readonly exports: DeliveryExports) {}

  @Get('deliveries')
  @Requires('webhooks:read')
  @Answers(200, 'Export deliveries as one file, with those of the archive', { content: FILES })
  @Refuses('too_many_exports', 'archive_unavailable')
  deliveries(
    @CurrentActor() actor: Actor,
    @Query() query: ExportQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.exports.start(actor, query, reply);
  }
}
