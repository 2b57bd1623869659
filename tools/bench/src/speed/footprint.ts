import { randomBytes } from 'node:crypto';
import { LIMITS } from '@aviso/contracts';
import { count, type Measured, median, percentile, whole } from '../reporting/figures';
import { peakMb } from '../rig';
import { MANY_CUSTOMERS } from './customers';
import { invoiceOf, USUAL_INVOICE } from './invoices';
import { WARM } from './secure';
import { growthOf, perDelivery, sizesOf } from './sizes';
import { type RoundLoad, type Setting, Stage } from './stage';
import { BATCHES } from './throughput';
import { eventOf, inParallel, TYPES } from './workload';

/** The event, its delivery and its attempt may take 1,500 bytes, and their evidence 250. */
const STORED_TARGET_BYTES = 1_750;
const INVOICE_TARGET_BYTES = 3_000;
const IN_FLIGHT = 5_000;
const RESIDENT_TARGET_MB = 400;
/** The image sets this, and docs/operate/deploying.md asks it of other installations. */
const AS_DEPLOYED = { NODE_OPTIONS: '--max-semi-space-size=16' };
const LARGE_COUNTS = [600, 2_400];

/** Measures the tables as a run leaves them, once its attempts are sealed, and with no vacuum. */
export async function storage(setting: Setting): Promise<Measured> {
  const figures: string[] = [];
  async function measure(stage: Stage, name: string, load: RoundLoad): Promise<number> {
    const before = await sizesOf(stage.rig);
    await stage.round(load);
    await stage.rig.sealed();
    const after = await sizesOf(stage.rig);
    const { bytes, parts } = perDelivery(growthOf(before.tables, after.tables), load.deliveries);
    const logged = (after.logBytes - before.logBytes) / load.deliveries;
    figures.push(
      `${name}: ${whole(bytes)} bytes a delivery (${parts}), and ${whole(logged)} of write-ahead log`,
    );
    return bytes;
  }

  const small = { ...BATCHES, deliveries: 100_000 };
  const smallBytes = await Stage.run(setting, async (stage) => {
    const bytes = await measure(stage, 'one endpoint', small);
    await measure(stage, 'five endpoints', { ...small, endpoints: 5 });
    await measure(stage, 'one endpoint, with subjects and idempotency keys', { ...small, isNamed: true });
    return bytes;
  });
  const invoices = {
    ...WARM,
    deliveries: 50_000,
    data: (serial: number) => invoiceOf(serial, USUAL_INVOICE),
  };
  const invoiceBytes = await Stage.run({ ...setting, customers: MANY_CUSTOMERS }, async (stage) => {
    const bytes = await measure(stage, 'invoices of 4.5 kB for a thousand tenants', invoices);
    await measure(stage, 'the same, with subjects and idempotency keys', { ...invoices, isNamed: true });
    return bytes;
  });
  return {
    figures,
    target: `with one endpoint, at most ${count(STORED_TARGET_BYTES)} bytes for a small event and ${count(INVOICE_TARGET_BYTES)} for an invoice, indexes included`,
    isMet: smallBytes <= STORED_TARGET_BYTES && invoiceBytes <= INVOICE_TARGET_BYTES,
  };
}

/**
 * Counts a dispatcher's attempts in flight, as it starts on a backlog for a hundred slow endpoints. A second run has
 * receivers twice as slow, which keeps as many attempts open with half the CPU.
 */
export function inFlight(setting: Setting): Promise<Measured> {
  return Stage.run({ ...setting, isOneProcess: false }, async (stage) => {
    const dispatcher = stage.rig.process('dispatcher');
    const runs = [];
    for (const seconds of [1, 2]) {
      const expected = 200_000 / seconds;
      await dispatcher.stop();
      await stage.send({ way: 'batch', endpoints: 5, deliveries: expected });
      const { open } = await stage.receiver.count({ expected, answerAfterMs: 1_000 * seconds }, () =>
        dispatcher.start(AS_DEPLOYED),
      );
      runs.push({
        seconds,
        typical: median(open),
        most: percentile(open, 100),
        residentMb: peakMb(dispatcher),
      });
    }
    return {
      figures: runs.map(
        ({ seconds, typical, most, residentMb }) =>
          `answers after ${seconds} s: a median of ${count(typical)} requests open at the receiver, at most ${count(most)}; the dispatcher's peak resident memory ${whole(residentMb)} MB`,
      ),
      target: `a median of ${count(IN_FLIGHT)}, under ${RESIDENT_TARGET_MB} MB`,
      isMet: runs.every(({ typical, residentMb }) => typical >= IN_FLIGHT && residentMb < RESIDENT_TARGET_MB),
    };
  });
}

/** Sends large random payloads, which PostgreSQL cannot compress, to receivers that are too slow to keep up. */
export function largePayloads(setting: Setting): Promise<Measured> {
  return Stage.run(setting, async (stage) => {
    const data = `{"pdf":"${randomBytes(LIMITS.dataBytes)
      .toString('base64')
      .slice(0, LIMITS.dataBytes - '{"pdf":""}'.length)}"}`;
    const peaks: number[][] = [];
    for (const expected of LARGE_COUNTS) {
      await stage.receiver.count({ expected, answerAfterMs: 1_000 }, () =>
        inParallel(expected / 5, 64, (serial) => stage.publish(eventOf(serial, TYPES[5], data))),
      );
      peaks.push([peakMb(stage.rig.process('fanout')), peakMb(stage.rig.process('dispatcher'))]);
    }
    const [few = [], many = []] = peaks;
    return {
      figures: peaks.map(
        ([fanout, dispatcher], index) =>
          `${whole(LARGE_COUNTS[index])} deliveries of 512 KiB: peak resident memory of fanout ${whole(fanout)} MB, dispatcher ${whole(dispatcher)} MB`,
      ),
      target: 'at most a quarter more memory for four times the work',
      isMet: many.every((peak, index) => peak <= 1.25 * (few[index] ?? 0)),
    };
  });
}
