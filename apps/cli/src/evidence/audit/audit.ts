import type { Environment } from '@aviso/contracts';
import { parseVerifierKey, type Verifier } from '@aviso/evidence';
import type { Feed } from '@aviso/ledger-core';
import {
  Archive,
  FeedAudit,
  type HistorySource,
  LedgerRecords,
  listFeedsToAudit,
  readLog,
  readVerifierKeys,
  type Store,
  type AuditTrust,
} from '@aviso/ledger-history';
import { openObjectStore } from '@aviso/object-store';
import { Database } from '@aviso/postgres';
import { explain, UsageError } from '../../process/failure';
import { showProgress } from '../../process/terminal';
import { readAddresses } from '../../servers/addresses';
import { readKeptCheckpoints } from '../files/kept-checkpoints';
import { readPublicKeys } from '../files/public-keys';
import { ENGLISH } from '../words/english';
import { AuditReport } from './report';

export interface AuditOptions {
  readonly tenant?: string;
  readonly environment?: Environment;
  readonly publicKey?: readonly string[];
  readonly checkpoint?: readonly string[];
  readonly json?: boolean;
}

/** Prints each finding as it is made. Gives true only if everything could be read, and nothing was found. */
export async function auditEvidence({
  tenant,
  environment,
  publicKey,
  checkpoint,
  json,
}: AuditOptions): Promise<boolean> {
  const kept = await readKeptCheckpoints(checkpoint);
  const givenKeys = publicKey && (await readPublicKeys(publicKey, ENGLISH));
  const { databaseUrl, archive } = readAddresses({ AVISO_KAFKA_BROKERS: '127.0.0.1:1' });
  const store = archive && openObjectStore(archive);
  const database = await Database.connect(databaseUrl, []);
  try {
    const feeds = await listFeedsToAudit(database.planned, { tenantId: tenant, environment });
    // A mistyped id must not pass for a clean audit.
    if (tenant && feeds.length === 0)
      throw new UsageError(
        `The ledger has no ${environment ? `${environment} ` : ''}history of tenant ${tenant}.`,
      );
    const trust = { kept, verifiers: givenKeys ?? (await readStoredKeys(database)) };
    const sources = { ledger: new LedgerRecords(database), archive: new Archive(database, store) };

    const report = new AuditReport(Boolean(json));
    const origins = new Set<string | undefined>();
    for (const feed of feeds) {
      showProgress(`Reading ${feed.tenantId}, ${feed.environment}…`);
      origins.add(await auditFeed(database, feed, { sources, trust, report }));
    }
    for (const { origin, size } of kept.filter(({ origin }) => !origins.has(origin)))
      report.found({
        problem: 'kept_checkpoint',
        detail: `The one of size ${size} is of ${origin}, which is none of the logs that were read.`,
      });
    return report.conclude({ hasOwnKeys: givenKeys !== undefined, keptCount: kept.length });
  } finally {
    store?.close();
    await database.close();
  }
}

/** Gives the origin of the feed's log. A feed that cannot be read is reported, so that it keeps no other from its audit. */
async function auditFeed(
  database: Database,
  feed: Feed,
  {
    sources,
    trust,
    report,
  }: { sources: Record<Store, HistorySource>; trust: AuditTrust; report: AuditReport },
): Promise<string | undefined> {
  let origin: string | undefined;
  try {
    const log = await readLog(database, feed.id);
    origin = log?.origin;
    const feedAudit = new FeedAudit(database, feed, log);
    for await (const finding of feedAudit.run(sources, trust)) report.found(finding, feed);
    report.finished(feed, log, feedAudit.totals);
  } catch (error) {
    report.failed(feed, explain(error));
  }
  return origin;
}

async function readStoredKeys(database: Database): Promise<Verifier[]> {
  return (await readVerifierKeys(database)).flatMap((key) => parseVerifierKey(key) ?? []);
}
