import { resolve } from 'node:path';
import {
  type AvisoClient,
  type EvidenceConsistency,
  type EvidencePage,
  type EvidenceScope,
  type Schemas,
  writeEvidenceFile,
} from '@aviso/client';
import {
  parseSignedCheckpoint,
  provesConsistency,
  decodeProof,
  type SignedCheckpoint,
} from '@aviso/evidence';
import type { Command } from 'commander';
import { parseFilled, parseTime, readId, TIME_HELP } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { writeWhole } from '../client/write-whole';
import { ExitCode, UsageError } from '../process/failure';
import { note, say, sayJson, showProgress } from '../process/terminal';
import { fetchCheckpoint, type LatestCheckpoint } from './checkpoint';
import { keptCheckpointsOption, readKeptCheckpoints } from './files/kept-checkpoints';

interface EvidenceExportFlags extends ClientOptions, Omit<EvidenceScope, 'delivery_id' | 'origin_tenant_id'> {
  readonly origin?: string;
  readonly delivery?: string;
  readonly checkpoint?: string[];
  readonly bodies: boolean;
  readonly out: string;
}

interface Tally {
  receipts: number;
  unsealed: number;
  altered: number;
}

const SHOWN_ALTERED = 20;

const ALTERATIONS: Record<Schemas['AlteredView']['problem'], string> = {
  changed: 'is not what the log sealed',
  removed: 'is in the log, but gone from the database',
  body: 'sent other bytes than its event now gives',
};

export function addEvidenceExportCommand(evidence: Command): void {
  clientCommand(evidence, 'export')
    .description('write the receipts of a document, a delivery or a period to one file')
    .requiredOption('-o, --out <file>', 'the file to write, such as A-1001.evidence.jsonl', parseFilled)
    .option('--subject <subject>', 'of this document', parseFilled)
    .option('--origin <tenant>', "for a partner: only of this taxpayer's events", parseFilled)
    .option('--delivery <id>', 'of this delivery', readId)
    .option('--since <time>', `of the events accepted since ${TIME_HELP}`, parseTime)
    .option('--until <time>', 'of those accepted before this time', parseTime)
    .addOption(keptCheckpointsOption('to prove that the log extends; may be repeated'))
    .option('--no-bodies', 'leave out the bytes sent, and keep only their hashes')
    .action(exportEvidence);
}

async function exportEvidence(flags: EvidenceExportFlags): Promise<void> {
  const { subject, origin, delivery, since, until, out } = flags;
  const scope = { subject, origin_tenant_id: origin, delivery_id: delivery, since, until };
  const wantsReceipts = [subject, delivery, since, until].some(Boolean);
  if (!wantsReceipts && !flags.checkpoint)
    throw new UsageError(
      'Give --subject, --delivery, --since or --until. For a proof with no receipts, give --checkpoint.',
    );
  if (flags.checkpoint?.some((file) => resolve(file) === resolve(out)))
    throw new UsageError('--out would replace the file of --checkpoint. Name another.');

  const kept = await readKeptCheckpoints(flags.checkpoint);
  const client = await connect(flags, 'tenant');
  const latest = kept.length > 0 ? await fetchCheckpoint(client) : undefined;
  if (latest) await requireExtension(client, kept, latest);

  const tally = { receipts: 0, unsealed: 0, altered: 0 };
  const query = { ...scope, bodies: flags.bodies ? undefined : ('omit' as const) };
  const pages = wantsReceipts
    ? tallied(client, client.pages('GET /v1/evidence/receipts', { query }), tally)
    : [];
  const prove =
    latest &&
    ((used: readonly string[]) => proveKept(client, kept, used.length > 0 ? used : [latest.signed]));
  await writeWhole(out, writeEvidenceFile(scope, pages, prove));
  conclude(tally, flags);
}

/** Counts the pages as they pass. It throws if there was nothing at all, so that no file is written which proves nothing. */
async function* tallied(
  client: AvisoClient,
  pages: AsyncIterable<Schemas['ReceiptPage']>,
  tally: Tally,
): AsyncGenerator<EvidencePage, void> {
  for await (const page of pages) {
    tally.receipts += page.data.length;
    tally.unsealed += page.unsealed;
    for (const { delivery_id, number, problem } of page.altered)
      if (++tally.altered <= SHOWN_ALTERED)
        note(`Attempt ${number} of ${delivery_id} ${ALTERATIONS[problem]}.`);
    showProgress(`Receipts so far: ${tally.receipts}`);
    yield page;
  }
  showProgress('');
  if (tally.receipts + tally.altered > 0) return;
  if (tally.unsealed > 0)
    throw new Error('No file was written, because these attempts are not sealed yet. Try again in a minute.');
  // The origin names the tenant and the environment, which may be defaults that the user did not mean.
  const { origin } = await fetchCheckpoint(client);
  throw new Error(
    `No file was written, because no attempt matches in the log ${origin}. Are that tenant and environment the right ones? \`aviso deliveries trace <id>\` says why an event was not sent.`,
  );
}

/** Refuses at once where the file could only fail. The signatures are left to `verify`, which has the keys. */
async function requireExtension(
  client: AvisoClient,
  kept: readonly SignedCheckpoint[],
  latest: LatestCheckpoint,
): Promise<void> {
  for (const earlier of kept) {
    if (earlier.origin !== latest.origin)
      throw new UsageError(
        `The kept checkpoint is of the log ${earlier.origin}, and this tenant's is ${latest.origin}.`,
      );
    const proof =
      earlier.size <= latest.size && decodeProof(await fetchProof(client, earlier.size, latest.size));
    if (!proof || !provesConsistency(proof, earlier, latest))
      throw new Error(
        `The log, now of size ${latest.size}, does not extend the kept checkpoint of size ${earlier.size}. It was rewritten or restored from a backup, or your copy was altered. Keep that checkpoint, and today's.`,
      );
  }
}

async function* proveKept(
  client: AvisoClient,
  kept: readonly SignedCheckpoint[],
  checkpoints: readonly string[],
): AsyncGenerator<EvidenceConsistency, void> {
  for (const checkpoint of checkpoints) {
    const to = parseSignedCheckpoint(checkpoint)?.size ?? 0;
    for (const from of new Set(kept.map(({ size }) => size)))
      yield { from, proof: await fetchProof(client, from, to), checkpoint };
  }
}

async function fetchProof(client: AvisoClient, from: number, to: number): Promise<string[]> {
  return (await client.request('GET /v1/evidence/consistency', { query: { from: `${from}`, to: `${to}` } }))
    .proof;
}

function conclude(tally: Tally, { out, json }: EvidenceExportFlags): void {
  const { receipts, unsealed, altered } = tally;
  if (json) sayJson({ file: out, ...tally });
  else say(`Wrote ${out}. Receipts: ${receipts}.`);
  if (unsealed > 0)
    note(
      `Attempts that are left out, because they are not sealed yet: ${unsealed}. Export again in a minute.`,
    );
  if (altered === 0) return;
  note(
    `Attempts that were altered in the database: ${altered}. The file will not verify. \`aviso evidence audit\` lists them all.`,
  );
  process.exitCode = ExitCode.failure;
}
