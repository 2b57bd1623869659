import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { queueEarlierAttempts } from '@aviso/ledger-history';
import { bodyOf } from '@aviso/testbed';
import { count, logProgress, type Measured, percentile, spread } from '../reporting/figures';
import { listen, RestPublisher, Rig } from '../rig';
import { invoiceEvent } from './invoices';

const TENANT = 'tenant';
const TARGET_MS = 100;
const DOCUMENTS = 200;
const INVOICE_KB = 200;
/** The audit's heap is held this low, so that it would fail if it kept what it reads. */
const AUDIT_HEAP_MB = 96;
const AVISO = resolve('bin/aviso.js');

interface ReceiptPage {
  readonly data: readonly { readonly body: string | null }[];
  readonly altered: readonly unknown[];
}

/** Reads receipts from all over one tenant's long log, each document once, and then audits that log. */
export function receipts(size = 1_000_000): Promise<Measured> {
  return Rig.run({}, async (rig) => {
    const { url } = await listen((_request, _body, response) => response.end());
    const endpointId = await rig.createEndpoint(TENANT, { url });
    await fillLog(rig, endpointId, size);

    const invoices = Array.from({ length: DOCUMENTS }, (_, n) => `invoice_${n}`);
    const publisher = new RestPublisher(rig);
    const fields = { xml: 'x'.repeat(INVOICE_KB * 1000) };
    for (const subject of invoices)
      await publisher.publish({ ...invoiceEvent(TENANT, 'invoice.issued', fields), subject });
    await sealed(rig, size + DOCUMENTS);

    // Each stored document has two events, and so two receipts.
    const stored = invoices.map((_, n) => `doc_${1 + Math.floor((n * (size / 2 - 1)) / DOCUMENTS)}`);
    const storedMs = await timeReads(rig, stored, ({ data }) => data.length === 2);
    const invoicesMs = await timeReads(rig, invoices, ({ data }) => Boolean(data[0]?.body));
    const auditSeconds = await timeAudit(rig);
    return {
      figures: [
        `a document's receipts over HTTP, from a log of ${count(size + DOCUMENTS)} entries`,
        `  two entries with no body, from anywhere in the log: ${spread(storedMs)}`,
        `  one entry with an invoice of ${INVOICE_KB} kB: ${spread(invoicesMs)}`,
        `aviso evidence audit, in a heap of ${AUDIT_HEAP_MB} MB: ${auditSeconds.toFixed(0)} s`,
      ],
      target: `p99 under ${TARGET_MS} ms`,
      isMet: [storedMs, invoicesMs].every((timesMs) => percentile(timesMs, 99) < TARGET_MS),
    };
  });
}

/** The attempts are written as an upgrade finds them, and are then sealed by Aviso's own code, with no rests. */
async function fillLog(rig: Rig, endpointId: string, size: number): Promise<void> {
  const sql = (text: string): Promise<unknown> => rig.withClient((client) => client.query(text));
  logProgress(`storing ${count(size)} attempts`);
  await sql('ALTER TABLE ledger.attempts ALTER queued_when_made DROP DEFAULT');
  await rig.fillLedger({ tenantId: TENANT, endpointIds: [endpointId], count: size });
  await sql(`ALTER TABLE ledger.attempts ALTER queued_when_made SET DEFAULT true;
             INSERT INTO ledger.log_arrears (feed_id, through) SELECT feed_id, id FROM ledger.deliveries ORDER BY id DESC LIMIT 1`);
  logProgress('sealing them');
  await sealed(rig, size);
}

async function sealed(rig: Rig, entries: number): Promise<void> {
  const sizeOf = (checkpoint: string): number => Number(checkpoint.split('\n')[1]);
  while (sizeOf((await rig.tenant(TENANT).get('/v1/evidence/checkpoint')).text) !== entries) {
    if (!rig.processes.every(({ running }) => running)) throw new Error(rig.report());
    while (await queueEarlierAttempts(rig.database));
    await sleep(100);
  }
}

async function timeReads(
  rig: Rig,
  subjects: readonly string[],
  isRight: (page: ReceiptPage) => boolean,
): Promise<number[]> {
  const timesMs: number[] = [];
  for (const subject of subjects) {
    const startedAtMs = performance.now();
    const page: ReceiptPage = bodyOf(
      await rig.tenant(TENANT).get(`/v1/evidence/receipts?subject=${subject}`),
    );
    timesMs.push(performance.now() - startedAtMs);
    if (!isRight(page) || page.altered.length > 0) throw new Error(`The receipts of ${subject} are wrong.`);
  }
  return timesMs;
}

async function timeAudit(rig: Rig): Promise<number> {
  logProgress('auditing');
  const startedAtMs = performance.now();
  const audit = spawn(
    process.execPath,
    [`--max-old-space-size=${AUDIT_HEAP_MB}`, AVISO, 'evidence', 'audit'],
    {
      env: rig.env,
      stdio: ['ignore', process.stderr, process.stderr],
    },
  );
  const [code] = (await once(audit, 'close')) as [number | null];
  if (code !== 0) throw new Error('The audit failed.');
  return (performance.now() - startedAtMs) / 1000;
}
