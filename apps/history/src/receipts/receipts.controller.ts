import { type Actor, type Asked, Costly, CurrentActor, GivesPayloads, Requires } from '@aviso/access';
import type { Deed } from '@aviso/audit-log';
import { Answers, Refuses } from '@aviso/rest';
import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Receipts } from './receipts';
import { ReceiptPage, ReceiptsQuery } from './shapes';

@ApiTags('Evidence')
@Controller('v1/evidence/receipts')
export class ReceiptsController {
  constructor(private readonly receipts: Receipts) {}

  @Get()
  @Requires('events:read')
  @GivesPayloads(receiptsRead)
  @Costly()
  @Answers(200, 'List the receipts of a document, delivery or period (also needs webhooks:read)', ReceiptPage)
  @Refuses('archive_unavailable')
  list(@CurrentActor() actor: Actor, @Query() query: ReceiptsQuery): Promise<ReceiptPage> {
    return this.receipts.page(actor, query);
  }
}

function receiptsRead(
  { data }: ReceiptPage,
  { subject, delivery_id, since, until, cursor, origin_tenant_id }: Asked,
): Deed | undefined {
  const count = data.filter(({ body }) => body !== null).length;
  if (count === 0) return undefined;
  return {
    action: 'receipts.read',
    target: subject || delivery_id,
    details: { count, since, until, cursor, origin_tenant_id },
  };
}
