import { type Actor, auditInRealm, demandStanding, isStaffAtWork, whenOver } from '@aviso/access';
import { Turns } from '@aviso/batching';
import { LIMITS, Refusal } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import { Archive, exportDeliveries, type ExportedDelivery, type ExportFilter } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { toFilter } from '../deliveries/deliveries.query';
import { chunksOf } from './chunks';
import type { ExportQuery } from './export.query';
import { csvFormat, type ExportFormat, JSON_LINES } from './formats';
import { sendFile } from './send-file';

const { exportsPerTenant, exportsPerProcess } = LIMITS;

/** Streams tenants' deliveries as files. */
@Injectable()
export class DeliveryExports {
  /** An export keeps one page in memory for as long as its client takes to read it. */
  private readonly open = new Turns({
    capacity: exportsPerProcess,
    perTenant: exportsPerTenant,
    maxWaiting: 0,
  });
  /** Each page takes a turn, so all exports together leave most of the database's connections to other work. */
  private readonly reading = new Turns({ capacity: 3, perTenant: 1, maxWaiting: exportsPerProcess });

  constructor(
    private readonly database: Database,
    private readonly archive: Archive,
  ) {}

  /** Resolves once the export has started. Were it to wait for the end, it would keep a turn from the tenant's other requests. */
  async start(actor: Actor, query: ExportQuery, reply: FastifyReply): Promise<void> {
    if (reply.request.raw.httpVersion === '1.0') throw oldProtocol();
    const format = formatOf(query);
    const signal = whenOver(reply);
    const close = await this.open.take(actor.tenantId).catch(() => Promise.reject(tooManyExports()));
    await this.record(actor, query).catch((error: unknown) => {
      close();
      throw error;
    });
    const file = {
      name: `deliveries-${actor.tenantId.replaceAll(':', '_')}-${actor.environment}.${format.extension}`,
      mediaType: format.mediaType,
      chunks: chunksOf(this.pages(actor, toFilter(actor, query), signal), format),
    };
    void sendFile(reply, file, signal).finally(close);
  }

  /** An export holds no payload, but it names every document of a tenant, so the audit log has those that staff take. */
  private async record(actor: Actor, query: ExportQuery): Promise<void> {
    if (!isStaffAtWork(actor.caller)) return;
    const { endpoint_id, event_id, subject, origin_tenant_id, type, status, since, until } = query;
    const details = { endpoint_id, event_id, subject, origin_tenant_id, type, status, since, until };
    await auditInRealm(this.database, actor, { action: 'deliveries.exported', details });
  }

  private async *pages(
    actor: Actor,
    filter: ExportFilter,
    signal: AbortSignal,
  ): AsyncGenerator<readonly ExportedDelivery[]> {
    const feed = await findFeed(this.database, actor);
    if (!feed) return;
    const pages = exportDeliveries(this.database, this.archive, feed, filter);
    const readPage = async (): Promise<readonly ExportedDelivery[] | undefined> => {
      const { value } = await pages.next();
      await demandStanding(this.database, actor);
      // An erasure removes rows from under the export, which would otherwise end early as if it were whole.
      if ((await findFeed(this.database, actor))?.id !== feed.id) throw Refusal.notFound('tenant');
      return value ?? undefined;
    };
    for (let rows; (rows = await this.reading.run(actor.tenantId, readPage, { signal }));) yield rows;
  }
}

function formatOf({ format, excel }: ExportQuery): ExportFormat {
  if (format !== 'jsonl') return csvFormat(excel);
  if (excel) throw Refusal.invalid([{ field: 'excel', message: 'goes only with format=csv' }]);
  return JSON_LINES;
}

/** HTTP/1.0 ends an answer of unknown length by closing the connection, just as a crash does. */
function oldProtocol(): Refusal {
  return new Refusal(
    'unreadable',
    'unreadable_request',
    'An export needs HTTP/1.1, which shows when it is cut short. In nginx, set proxy_http_version 1.1.',
  );
}

function tooManyExports(): Refusal {
  return new Refusal(
    'rate_limited',
    'too_many_exports',
    `Too many exports are running: a tenant may have ${exportsPerTenant} at once. Wait for one to end.`,
  );
}
