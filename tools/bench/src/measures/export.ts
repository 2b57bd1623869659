import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { count, logProgress, type Measured, percentile } from '../reporting/figures';
import { peakMb, Rig } from '../rig';
import { PROBES, QuietTenant } from './quiet-tenant';

const TENANT = 'exporter';
/** The smaller export is made first, and the memory that the larger one adds shows whether it grows with the size. */
const SMALL_SHARE = 0.1;
const MOST_GROWTH_MB = 64;
const MOST_P99_MS = 1_000;
const WARM_UP_MS = 4_000;
const LINE_FEED = 0x0a;

interface Exported {
  readonly lines: number;
  readonly bytes: number;
  readonly firstByteMs: number;
  readonly seconds: number;
}

/** Exports a tenant's whole history in each format, as fast as it can be read, and times a quiet tenant meanwhile. */
export function exportBesideQuietTenant(stored = 1_000_000): Promise<Measured> {
  return Rig.run({}, async (rig) => {
    const endpointIds = [await rig.createEndpoint(TENANT, { url: 'http://127.0.0.1:9/' })];
    logProgress(`storing ${count(stored)} deliveries`);
    await rig.fillLedger({ tenantId: TENANT, endpointIds, count: stored, sinceDaysAgo: 30 });
    const quiet = await QuietTenant.subscribe(rig);
    await quiet.beside(() => sleep(WARM_UP_MS));

    const since = new Date(Date.now() - SMALL_SHARE * 30 * 86_400_000).toISOString();
    const small = await read(rig, `format=jsonl&since=${since}`);
    const smallMb = peakMb(rig.process('history'));
    const figures: string[] = [];
    let isWhole = true;
    const timings = await quiet.beside(async () => {
      for (const [format, headLines] of Object.entries({ csv: 1, jsonl: 0 })) {
        const { lines, bytes, firstByteMs, seconds } = await read(rig, `format=${format}`);
        isWhole &&= lines - headLines === stored;
        figures.push(
          `${format}: ${count(lines - headLines)} rows, ${(bytes / 1e6).toFixed(0)} MB, in ${seconds.toFixed(1)} s; the first after ${firstByteMs.toFixed(0)} ms`,
        );
      }
    });
    const largeMb = peakMb(rig.process('history'));
    const p99s = PROBES.map((probe) => percentile(timings[probe], 99));
    return {
      figures: [
        ...figures,
        `history's peak memory: ${smallMb.toFixed(0)} MB after ${count(small.lines)} rows, and ${largeMb.toFixed(0)} MB after all`,
        `the quiet tenant's p99 in ms: ${PROBES.map((probe, at) => `${probe} ${p99s[at]?.toFixed(0)}`).join(', ')} (of ${timings.rest.length})`,
      ],
      target: `every row, at most ${MOST_GROWTH_MB} MB more than for a tenth of them, and every p99 under ${MOST_P99_MS} ms`,
      isMet: isWhole && largeMb - smallMb <= MOST_GROWTH_MB && p99s.every((ms) => ms < MOST_P99_MS),
    };
  });
}

async function read(rig: Rig, query: string): Promise<Exported> {
  const startedAtMs = performance.now();
  const { statusCode, body } = await request(`${rig.process('history').url}/v1/exports/deliveries?${query}`, {
    headers: {
      authorization: `Bearer ${rig.settings.adminKey}`,
      'aviso-tenant': TENANT,
      'aviso-environment': 'live',
    },
  });
  if (statusCode !== 200) throw new Error(`The export was answered ${statusCode}: ${await body.text()}`);
  const firstByteMs = performance.now() - startedAtMs;
  let [lines, bytes] = [0, 0];
  for await (const chunk of body as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    for (let at = -1; (at = chunk.indexOf(LINE_FEED, at + 1)) !== -1;) lines++;
  }
  return { lines, bytes, firstByteMs, seconds: (performance.now() - startedAtMs) / 1000 };
}
