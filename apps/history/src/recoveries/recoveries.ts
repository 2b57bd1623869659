import { type Actor, auditInRealm } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { LIMITS, parseTimeMs, Refusal } from '@aviso/contracts';
import { readEndpointForSending } from '@aviso/directory';
import { Idempotency, type KeyedRequest } from '@aviso/idempotency';
import { findFeed, lockHistory, openFeed } from '@aviso/ledger-core';
import {
  addRecovery,
  countRunningRecoveries,
  defaultStartMs,
  findRecovery,
  listRecoveries,
  type Recovery,
  type RecoveryRequest,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { pageSize, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { demandEnabled } from '../demand-enabled';
import { Recoverer } from './recoverer';
import type { CreateRecovery, RecoveriesQuery, RecoveryPage } from './shapes';

/** A caller's clock may be a little ahead, so `since` may be this far in the future. */
const CLOCK_TOLERANCE_MS = 60_000;
const RECOVERY_ID = /^rec_[0-9a-f]{32}$/;

@Injectable()
export class Recoveries {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly recoverer: Recoverer,
    private readonly clock: Clock,
  ) {}

  async start(actor: Actor, body: CreateRecovery, keyed?: KeyedRequest): Promise<Recovery> {
    const request = toRequest(body, this.clock.nowMs());
    const recovery = await this.idempotency.once(keyed, actor, async (unit) => {
      const endpoint = await readEndpointForSending(unit, actor, request.endpointId);
      if (!endpoint) throw Refusal.notFound('endpoint');
      demandEnabled(endpoint);
      const feed = await openFeed(unit, actor);
      const sinceMs =
        request.sinceMs ?? Math.min(await defaultStartMs(unit, feed, request), request.untilMs ?? Infinity);
      await lockHistory(unit, feed.id);
      if ((await countRunningRecoveries(unit, endpoint.id)) >= LIMITS.recoveriesPerEndpoint) {
        const limit = `An endpoint may have ${LIMITS.recoveriesPerEndpoint} recoveries running at once.`;
        throw new Refusal('conflict', 'too_many_recoveries', limit);
      }
      const answer = await addRecovery(unit, feed, { ...request, sinceMs });
      const details = {
        endpoint_id: endpoint.id,
        since: answer.since.toISOString(),
        until: answer.until.toISOString(),
      };
      await auditInRealm(unit, actor, { action: 'recovery.started', target: answer.id, details });
      return { answer, resourceId: endpoint.id };
    });
    this.recoverer.poke();
    return recovery;
  }

  async list(actor: Actor, query: RecoveriesQuery): Promise<RecoveryPage> {
    const size = pageSize(query);
    const filter = {
      endpointId: query.endpoint_id,
      isInProgress: query.in_progress !== undefined,
      beforeId: readCursor(query, RECOVERY_ID),
    };
    const feed = await findFeed(this.database, actor);
    const recoveries = feed ? await listRecoveries(this.database, feed.id, filter, size + 1) : [];
    return toPage(recoveries, size, ({ id }) => id);
  }

  async read(actor: Actor, id: string): Promise<Recovery> {
    const feed = await findFeed(this.database, actor);
    const recovery = feed && (await findRecovery(this.database, feed.id, id));
    if (!recovery) throw Refusal.notFound('recovery');
    return recovery;
  }
}

function toRequest(
  { endpoint_id: endpointId, since, until, include_pending }: CreateRecovery,
  nowMs: number,
): Omit<RecoveryRequest, 'sinceMs'> & { readonly sinceMs?: number } {
  const sinceMs = since ? parseTimeMs(since) : undefined;
  const untilMs = until ? parseTimeMs(until) : undefined;
  if (sinceMs !== undefined && sinceMs > nowMs + CLOCK_TOLERANCE_MS)
    throw Refusal.invalid([{ field: 'since', message: 'is in the future: check its offset' }]);
  if (sinceMs !== undefined && untilMs !== undefined && untilMs <= sinceMs)
    throw Refusal.invalid([{ field: 'until', message: 'must be after since' }]);
  return { endpointId, sinceMs, untilMs, includePending: include_pending ?? false };
}
