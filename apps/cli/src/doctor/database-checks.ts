import { compareMigrations, Database } from '@aviso/database';
import { findStranded, type StrandingKind, takeStock } from '@aviso/ledger';
import { type Check, check, type Finding, skipped } from './check';

const CONNECT =
  'Start PostgreSQL, or correct the address, database, user and password in AVISO_DATABASE_URL.';
const READ =
  "Check that AVISO_DATABASE_URL's user may read Aviso's tables, and that PostgreSQL is not overloaded.";
const RESEND = 'Resend each with POST /v1/deliveries/{id}/resend, and run this again for the next ones.';
const DISPATCH =
  "Start a dispatcher, or read the running ones' logs. Unless AVISO_SWEEP_INTERVAL is off, they then go out by themselves.";

const STRANDINGS: Record<StrandingKind, { what: string; remedy: string }> = {
  overdue: { what: 'Overdue, with nothing being sent to their endpoint', remedy: DISPATCH },
  lapsed_claim: { what: 'Claimed by a dispatcher that never reported back', remedy: DISPATCH },
  not_queued: { what: 'Pending, but missing from the queue', remedy: RESEND },
  not_pending: { what: 'In the queue, but not pending', remedy: RESEND },
  headless_line: {
    what: 'Waiting for an earlier event of their subject that is not pending',
    remedy: RESEND,
  },
};

export async function checkDatabase(url: string, graceMs: number): Promise<Check[]> {
  let database: Database | undefined;
  const postgres = await check('postgres', CONNECT, async () => {
    database = await Database.connect(url, []);
    const { host, pathname } = new URL(url);
    return { summary: `connected to ${host}${pathname}` };
  });
  if (!database) return [postgres, skipped('migrations', 'postgres'), skipped('deliveries', 'postgres')];
  return [postgres, ...(await checkContents(database, graceMs))];
}

async function checkContents(database: Database, graceMs: number): Promise<Check[]> {
  const migrations = await check('migrations', READ, () => examineMigrations(database));
  const deliveries =
    migrations.status === 'ok'
      ? await check('deliveries', READ, () => examineDeliveries(database, graceMs))
      : skipped('deliveries', 'migrations');
  await database.close();
  return [migrations, deliveries];
}

async function examineMigrations({ orm }: Database): Promise<Finding> {
  const { SCHEMAS } = await import('@aviso/service-host');
  const { pending, unknown } = await compareMigrations(orm, SCHEMAS);
  if (unknown.length > 0) {
    const message = `This version of Aviso does not know ${unknown.join(', ')}.`;
    const remedy = 'Use the version that last migrated this database, or a later one.';
    return { summary: 'the database is newer', problems: [{ code: 'unknown_migrations', message, remedy }] };
  }
  if (pending.length === 0) return { summary: 'all applied' };
  const message = `Not applied: ${pending.join(', ')}.`;
  const remedy =
    'Check that this is the right database, then start any service of this version: it migrates.';
  return {
    summary: `${pending.length} pending`,
    problems: [{ code: 'pending_migrations', message, remedy }],
  };
}

async function examineDeliveries(database: Database, graceMs: number): Promise<Finding> {
  const [{ pending }, strandings] = await Promise.all([takeStock(database), findStranded(database, graceMs)]);
  const stranded = strandings.reduce((sum, { count }) => sum + count, 0);
  return {
    summary: `${pending} queued, ${stranded} stranded`,
    problems: strandings.map(({ kind, count, examples }) => {
      const named = examples.map((each) => `${each.deliveryId} (${each.tenantId}, ${each.environment})`);
      const { what, remedy } = STRANDINGS[kind];
      return { code: kind, message: `${what}: ${count}, such as ${named.join(', ')}.`, remedy };
    }),
  };
}
