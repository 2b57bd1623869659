import { type Actor, demand } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import {
  Archive,
  type HistorySource,
  issueReceipts,
  LedgerRecords,
  type IssuedReceipt,
  type ReceiptMark,
  type RecordFilter,
  WholeHistory,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { pageSize, queryTimeMs, readCursor, writeCursor } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { originFilter } from '../origins';
import type { ReceiptPage, ReceiptsQuery, ReceiptView } from './shapes';

/** The position of an event, with a delivery and a number if the page ended inside it. */
const CURSOR = /^\d{1,15}(?::dlv_[0-9a-f]{32}:\d{1,10})?$/;

@Injectable()
export class Receipts {
  private readonly history: HistorySource;

  constructor(
    private readonly database: Database,
    archive: Archive,
  ) {
    this.history = new WholeHistory(new LedgerRecords(database), archive);
  }

  /** A receipt has an event's data, and an endpoint's URL and answer, so it takes the scopes of both. */
  async page(actor: Actor, query: ReceiptsQuery): Promise<ReceiptPage> {
    demand(actor.caller, 'webhooks:read');
    const originTenantId = originFilter(actor, query.origin_tenant_id);
    const wanted = { ...filterOf(query), originTenantId, after: readMark(query), limit: pageSize(query) };
    const feed = await findFeed(this.database, actor);
    if (!feed) return { data: [], next_cursor: null, unsealed: 0, altered: [] };

    const { receipts, reached, unsealed, altered } = await issueReceipts(
      this.database,
      this.history,
      feed,
      wanted,
    );
    return {
      data: receipts.map((receipt) =>
        present(query.bodies === 'omit' ? { ...receipt, body: null } : receipt),
      ),
      next_cursor: reached && writeMark(reached),
      unsealed,
      altered: altered.map(({ deliveryId, number, problem }) => ({
        delivery_id: deliveryId,
        number,
        problem,
      })),
    };
  }
}

function filterOf({ subject, delivery_id, since, until }: ReceiptsQuery): RecordFilter {
  if (!(subject || delivery_id || since || until))
    throw Refusal.invalid([{ field: 'subject', message: 'is required without delivery_id, since or until' }]);
  return { subject, deliveryId: delivery_id, sinceMs: queryTimeMs(since), untilMs: queryTimeMs(until) };
}

function readMark(query: ReceiptsQuery): ReceiptMark {
  const [position = 0, deliveryId, number] = readCursor(query, CURSOR)?.split(':') ?? [];
  return {
    position: Number(position),
    last: deliveryId ? { deliveryId, number: Number(number) } : undefined,
  };
}

function writeMark({ position, last }: ReceiptMark): string {
  return writeCursor(last ? `${position}:${last.deliveryId}:${last.number}` : String(position));
}

function present({ entry, body, index, proof, checkpoint }: IssuedReceipt): ReceiptView {
  return {
    entry: entry.toString('base64'),
    body: body?.toString('base64') ?? null,
    index,
    proof: proof.map((hash) => hash.toString('base64')),
    checkpoint,
  };
}
