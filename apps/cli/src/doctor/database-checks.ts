import { packsByDefault } from '@aviso/ledger-core';
import {
  compareMigrations,
  Database,
  describeSkew,
  measureSkew,
  missingGrants,
  NOTICEABLE_SKEW_MS,
} from '@aviso/postgres';
import type { Settings } from '@aviso/settings';
import { examineSegments } from './archive-checks';
import { type Check, check, type CheckName, type Examination, type Ailment, skipped } from './check';
import { examineDeliveries } from './delivery-checks';
import { type DoctorNote, UNCOMPRESSED_NOTE } from './notes';

const CONNECT =
  'Start PostgreSQL, or correct the address, database, user and password in AVISO_DATABASE_URL.';
const READ =
  "Check that AVISO_DATABASE_URL's user may read Aviso's tables, and that PostgreSQL is not overloaded.";

type DatabaseSettings = Pick<Settings, 'databaseUrl' | 'archive' | 'compressPayloads'>;

interface Findings {
  readonly checks: Check[];
  readonly notes: DoctorNote[];
}

export async function checkDatabase(settings: DatabaseSettings, graceMs: number): Promise<Findings> {
  const { databaseUrl, archive } = settings;
  let database: Database | undefined;
  const postgres = await check('postgres', CONNECT, async () => {
    database = await Database.connect(databaseUrl, []);
    const { address, isPooled } = await database.describe();
    const summary = `connected to ${address}${isPooled ? ', through a pooler' : ''}`;
    return { summary, problems: await examineClock(database) };
  });
  if (!database) {
    const others: CheckName[] = ['migrations', 'deliveries', ...(archive ? (['archive'] as const) : [])];
    return { checks: [postgres, ...others.map((name) => skipped(name, 'postgres'))], notes: [] };
  }
  const { checks, notes } = await checkContents(database, settings, graceMs);
  return { checks: [postgres, ...checks], notes };
}

async function checkContents(
  database: Database,
  { archive: store, compressPayloads }: DatabaseSettings,
  graceMs: number,
): Promise<Findings> {
  const migrations = await check('migrations', READ, () => examineMigrations(database));
  const checkIfMigrated = async (name: CheckName, examine: () => Promise<Examination>): Promise<Check> =>
    migrations.status === 'ok' ? check(name, READ, examine) : skipped(name, 'migrations');
  const deliveries = await checkIfMigrated('deliveries', () => examineDeliveries(database, graceMs));
  const archive =
    store && (await checkIfMigrated('archive', () => examineSegments(database, store, graceMs)));
  // If this one row cannot be read, the check of deliveries has said why.
  const isLeftUncompressed =
    compressPayloads === undefined &&
    migrations.status === 'ok' &&
    !(await packsByDefault(database).catch(() => true));
  await database.close();
  return {
    checks: [migrations, deliveries, ...(archive ? [archive] : [])],
    notes: isLeftUncompressed ? [UNCOMPRESSED_NOTE] : [],
  };
}

async function examineClock(database: Database): Promise<Ailment[]> {
  const { skewMs } = await measureSkew(database);
  if (Math.abs(skewMs) < NOTICEABLE_SKEW_MS) return [];
  return [
    { code: 'clock_skew', message: describeSkew(skewMs), remedy: 'Synchronise both machines with NTP.' },
  ];
}

async function examineMigrations({ orm, planned }: Database): Promise<Examination> {
  const { SCHEMAS } = await import('@aviso/host');
  const { pending, unknown } = await compareMigrations(orm, SCHEMAS);
  if (unknown.length > 0) {
    const message = `This version of Aviso does not know ${unknown.join(', ')}.`;
    const remedy = 'Use the version that last migrated this database, or a later one.';
    return { summary: 'the database is newer', problems: [{ code: 'unknown_migrations', message, remedy }] };
  }
  if (pending.length === 0) return { summary: 'all applied' };
  const message = `Not applied: ${pending.join(', ')}.`;
  const grants = await missingGrants(planned);
  const remedy = grants
    ? `Aviso's user may not migrate. As the database's owner, run: ${grants}`
    : 'Check that this is the right database, then start any service of this version: it migrates.';
  return {
    summary: `${pending.length} pending`,
    problems: [{ code: 'pending_migrations', message, remedy }],
  };
}
