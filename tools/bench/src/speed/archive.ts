import { randomBytes, randomInt } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bodyOf, eventually } from '@aviso/testbed';
import { count, logProgress, type Measured, percentile } from '../reporting/figures';
import type { Rig } from '../rig';
import { growthOf, sizesOf } from './sizes';
import { type Setting, Stage } from './stage';
import { BATCHES, whole } from './throughput';
import { dataOf, eventOf, inParallel, TYPES, WORKLOAD_TENANTS } from './workload';

const SMALL_EVENTS = 200_000;
const WHOLE_INVOICES = 10_000;
const MOST_SHARE = 1 / 3;
const RECEIPT_TARGET_MS = 2_000;
/** The tables whose rows the archive takes over. */
const MOVED_TABLES = ['events', 'deliveries', 'attempts'];
const PRODUCTS = [
  'Café molido',
  'Azúcar blanca',
  'Cemento gris',
  'Papel bond',
  'Flete local',
  'Aceite vegetal',
];

/** Delivers `deliveries` events, with the subjects `doc_0`, `doc_1` and so on, and gives how many arrived in a second. */
type Load = (stage: Stage, deliveries: number) => Promise<{ perSecond: number }>;

const smallEvents: Load = (stage, deliveries) => stage.round({ ...BATCHES, deliveries, isNamed: true });

const wholeInvoices: Load = (stage, expected) =>
  stage.receiver.count({ expected }, () =>
    inParallel(expected, 16, (serial) =>
      stage.publish(eventOf(serial, TYPES[1], invoiceOf(serial), `"subject":"doc_${serial}",`)),
    ),
  );

/** Delivers a history, has the purge move it to a folder, and then asks for receipts from there. */
export async function archive(setting: Setting): Promise<Measured> {
  const runs = [
    await measure(setting, 'events of 0.5 kB', smallEvents, SMALL_EVENTS),
    await measure(setting, 'whole invoices of 34 kB', wholeInvoices, WHOLE_INVOICES),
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
    await rig.drained();
    await untilEmpty(rig, 'unsealed');
    const grown = growthOf(empty.tables, (await sizesOf(rig)).tables);
    const inLedger = MOVED_TABLES.reduce((sum, table) => sum + (grown[table] ?? 0), 0) / deliveries;

    logProgress('archiving them');
    const perSecond = deliveries / (await secondsToArchive(rig));
    const [{ objects, index }] = await rig.database.orm.query(
      `SELECT sum(size)::float8 AS objects, pg_total_relation_size('ledger.segments')::float8 AS index FROM ledger.segments`,
    );
    const share = (objects + index) / deliveries / inLedger;
    const receiptsMs = await timeReceipts(rig);
    const slowestMs = percentile(receiptsMs, 100);
    return {
      figures: [
        `${count(deliveries)} ${name}:`,
        `  bytes a delivery: ${whole(inLedger)} in the ledger, then ${whole(objects / deliveries)} in the store and ${whole(index / deliveries)} in the index, which is ${share.toFixed(2)} as much`,
        `  ${whole(perSecond)} archived a second, and ${whole(delivered.perSecond)} delivered a second`,
        `  a receipt from the archive: a median of ${whole(percentile(receiptsMs, 50))} ms, at most ${whole(slowestMs)} ms`,
      ],
      isMet: share <= MOST_SHARE && perSecond >= delivered.perSecond && slowestMs < RECEIPT_TARGET_MS,
    };
  }).finally(() => rm(folder, { recursive: true }));
}

/** A hold keeps the purge back while the history is made old. Only times that no entry of the log has are changed. */
async function secondsToArchive(rig: Rig): Promise<number> {
  const configure = async (settings: object): Promise<void> => {
    for (const id of WORKLOAD_TENANTS) bodyOf(await rig.admin.put(`/v1/tenants/${id}`, settings));
  };
  await configure({ archive_years: 10, legal_hold: true });
  for (const sql of [
    `UPDATE ledger.events SET accepted_at = accepted_at - interval '91 days'`,
    `UPDATE ledger.deliveries SET closed_at = closed_at - interval '91 days'`,
    'VACUUM ANALYZE',
    'CHECKPOINT',
  ])
    await rig.withClient((client) => client.query(sql));

  const startedAtMs = performance.now();
  await configure({ legal_hold: false });
  await untilEmpty(rig, 'events');
  return (performance.now() - startedAtMs) / 1000;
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

function untilEmpty({ database }: Rig, table: string): Promise<void> {
  return eventually(
    async () => {
      const rows = await database.orm.query<unknown[]>(
        `SELECT FROM ledger.${table} ORDER BY feed_id DESC LIMIT 1`,
      );
      if (rows.length > 0) throw new Error(`ledger.${table} still has rows.`);
    },
    { timeoutMs: 900_000 },
  );
}

/** About 34 kB: lines with random amounts, and a signature that does not compress. */
function invoiceOf(serial: number): string {
  const lines = Array.from({ length: 200 }, (_, index) => {
    const [cantidad, cents] = [randomInt(1, 50), randomInt(100, 50_000)];
    return {
      numItem: index + 1,
      codigo: `P-${randomInt(10_000, 99_999)}`,
      descripcion: PRODUCTS[randomInt(PRODUCTS.length)],
      cantidad,
      uniMedida: 59,
      precioUni: cents / 100,
      ventaGravada: (cantidad * cents) / 100,
      tributos: ['20'],
    };
  });
  const firma = randomBytes(2_048).toString('base64');
  return dataOf(serial, `"cuerpoDocumento":${JSON.stringify(lines)},"firma":"${firma}",`);
}
