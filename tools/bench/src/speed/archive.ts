import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bodyOf, eventually } from '@aviso/testbed';
import { count, logProgress, type Measured, percentile, whole } from '../reporting/figures';
import type { Rig } from '../rig';
import { invoiceOf, type InvoiceShape, LONG_INVOICE, USUAL_INVOICE } from './invoices';
import { growthOf, sizesOf } from './sizes';
import { type Setting, Stage } from './stage';
import { BATCHES } from './throughput';
import { eventOf, inParallel, TYPES, WORKLOAD_TENANTS } from './workload';

const SMALL_EVENTS = 100_000;
const USUAL_INVOICES = 20_000;
const LONG_INVOICES = 5_000;
const MOST_SHARE = 1 / 3;
const RECEIPT_TARGET_MS = 2_000;
/** The tables whose rows the archive takes over. */
const MOVED_TABLES = ['events', 'deliveries', 'attempts'];
const FEEDS_WITH_OLD_EVENTS = `
  SELECT FROM ledger.feeds
  WHERE (SELECT accepted_at FROM ledger.events WHERE feed_id = feeds.id ORDER BY position LIMIT 1) < now() - interval '90 days'`;

/** Delivers `deliveries` events, with the subjects `doc_0`, `doc_1` and so on, and gives how many arrived in a second. */
type Load = (stage: Stage, deliveries: number) => Promise<{ perSecond: number }>;

const smallEvents: Load = (stage, deliveries) => stage.round({ ...BATCHES, deliveries, isNamed: true });

const wholeInvoices =
  (shape: InvoiceShape): Load =>
  (stage, expected) =>
    stage.receiver.count({ expected }, () =>
      inParallel(expected, 16, (serial) =>
        stage.publish(eventOf(serial, TYPES[1], invoiceOf(serial, shape), `"subject":"doc_${serial}",`)),
      ),
    );

/**
 * Delivers a history, has the purge move it to a folder, and asks for receipts from there. It then moves a second history
 * while a third is delivered, as in an installation that has run at its top rate for longer than its retention.
 */
export async function archive(setting: Setting): Promise<Measured> {
  const runs = [
    await measure(setting, 'events of 0.5 kB', smallEvents, SMALL_EVENTS),
    await measure(setting, 'whole invoices of 4.5 kB', wholeInvoices(USUAL_INVOICE), USUAL_INVOICES),
    await measure(setting, 'whole invoices of 34 kB', wholeInvoices(LONG_INVOICE), LONG_INVOICES),
  ];
  return {
    figures: runs.flatMap(({ figures }) => figures),
    target: `a third of the ledger's bytes, the rate at which they were delivered, and a receipt in under ${RECEIPT_TARGET_MS} ms`,
    isMet: runs.every(({ isMet }) => isMet),
  };
}

async function measure(
  setting: Setting,
  name: string,
  load: Load,
  deliveries: number,
): Promise<Omit<Measured, 'target'>> {
  const folder = await mkdtemp(join(tmpdir(), 'aviso-bench-archive-'));
  const env = { AVISO_ARCHIVE_URL: folder, AVISO_PURGE_INTERVAL: '200ms' };
  return Stage.run({ ...setting, env }, async (stage) => {
    const { rig } = stage;
    logProgress(`delivering ${count(deliveries)} ${name}`);
    const empty = await sizesOf(rig);
    const delivered = await load(stage, deliveries);
    await rig.sealed();
    const grown = growthOf(empty.tables, (await sizesOf(rig)).tables);
    const inLedger = MOVED_TABLES.reduce((sum, table) => sum + (grown[table] ?? 0), 0) / deliveries;

    logProgress('archiving them');
    await makeOldUnderHold(rig);
    const perSecond = deliveries / (await secondsToArchive(rig));
    const [{ objects, index }] = await rig.database.orm.query(
      `SELECT sum(size)::float8 AS objects, pg_total_relation_size('ledger.segments')::float8 AS index FROM ledger.segments`,
    );
    const share = (objects + index) / deliveries / inLedger;
    const receiptsMs = await timeReceipts(rig);
    const slowestMs = percentile(receiptsMs, 100);

    logProgress('archiving as many beside deliveries');
    await load(stage, deliveries);
    await rig.sealed();
    await makeOldUnderHold(rig);
    const [seconds, deliveredBeside] = await Promise.all([secondsToArchive(rig), load(stage, deliveries)]);
    const perSecondBeside = deliveries / seconds;
    const keepsUp = perSecond >= delivered.perSecond && perSecondBeside >= deliveredBeside.perSecond;
    return {
      figures: [
        `${count(deliveries)} ${name}:`,
        `  bytes a delivery: ${whole(inLedger)} in the ledger, then ${whole(objects / deliveries)} in the store and ${whole(index / deliveries)} in the index, which is ${share.toFixed(2)} as much`,
        `  each alone: ${whole(perSecond)} archived a second, and ${whole(delivered.perSecond)} delivered`,
        `  both at once: ${whole(perSecondBeside)} archived a second, and ${whole(deliveredBeside.perSecond)} delivered`,
        `  a receipt from the archive: a median of ${whole(percentile(receiptsMs, 50))} ms, at most ${whole(slowestMs)} ms`,
      ],
      isMet: share <= MOST_SHARE && keepsUp && slowestMs < RECEIPT_TARGET_MS,
    };
  }).finally(() => rm(folder, { recursive: true }));
}

/** A hold keeps the purge back while the history is made old. Only times that no entry of the log has are changed. */
async function makeOldUnderHold(rig: Rig): Promise<void> {
  await configureTenants(rig, { archive_years: 10, legal_hold: true });
  for (const sql of [
    `UPDATE ledger.events SET accepted_at = accepted_at - interval '91 days'`,
    `UPDATE ledger.deliveries SET closed_at = closed_at - interval '91 days'`,
    'VACUUM ANALYZE',
    'CHECKPOINT',
  ])
    await rig.withClient((client) => client.query(sql));
}

async function secondsToArchive(rig: Rig): Promise<number> {
  const startedAtMs = performance.now();
  await configureTenants(rig, { legal_hold: false });
  await untilNone(rig, FEEDS_WITH_OLD_EVENTS);
  return (performance.now() - startedAtMs) / 1000;
}

async function configureTenants(rig: Rig, settings: object): Promise<void> {
  for (const id of WORKLOAD_TENANTS) bodyOf(await rig.admin.put(`/v1/tenants/${id}`, settings));
}

/** Each tenant is asked once, so every receipt comes from a segment that is not open yet. */
async function timeReceipts(rig: Rig): Promise<number[]> {
  const timesMs: number[] = [];
  for (const [serial, tenantId] of WORKLOAD_TENANTS.entries()) {
    const startedAtMs = performance.now();
    const { data } = bodyOf(await rig.tenant(tenantId).get(`/v1/evidence/receipts?subject=doc_${serial}`));
    timesMs.push(performance.now() - startedAtMs);
    if (data.length !== 1 || !data[0].body)
      throw new Error(`The archive gave no whole receipt for doc_${serial}.`);
  }
  return timesMs;
}

function untilNone({ database }: Rig, query: string): Promise<void> {
  return eventually(
    async () => {
      const rows = await database.orm.query<unknown[]>(`${query} LIMIT 1`);
      if (rows.length > 0) throw new Error(`There are still rows for ${query}`);
    },
    { timeoutMs: 900_000 },
  );
}
