import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeProof } from '@aviso/evidence';
import { type Command, Option } from 'commander';
import { parseFilled } from '../../client/arguments';
import { ExitCode } from '../../process/failure';
import { checkpointsIn, keptCheckpointsOption, readKeptCheckpoints } from '../files/kept-checkpoints';
import { openFile, parseObject, unusable } from '../files/open-file';
import { readPublicKeys } from '../files/public-keys';
import { ENGLISH } from '../words/english';
import { SPANISH } from '../words/spanish';
import type { EvidenceFault, Words } from '../words/words';
import { CheckpointJudge, type Trust } from './checkpoint-judge';
import { Examiner, type ProvedAttempt } from './examiner';
import { JsonReport, PlainReport } from './reports';

const LANGUAGES = { en: ENGLISH, es: SPANISH };

interface VerifyFlags {
  readonly publicKey: string[];
  readonly checkpoint?: string[];
  readonly proof?: string;
  readonly bodies?: string;
  readonly language: keyof typeof LANGUAGES;
  readonly json?: boolean;
}

export function addEvidenceVerifyCommand(evidence: Command): void {
  evidence
    .command('verify')
    .description('check an evidence file offline, and say what it proves or what was altered')
    .argument('<file>', 'an evidence file or a checkpoint, or - for standard input')
    .requiredOption(
      '--public-key <key or file>',
      "the installation's public keys, from `aviso evidence keys`; may be repeated",
      (value, earlier: string[] = []) => [...earlier, parseFilled(value)],
    )
    .addOption(keptCheckpointsOption('that the log must extend; may be repeated'))
    .option(
      '--proof <file>',
      'an answer of GET /v1/evidence/consistency, if the file lacks that proof',
      parseFilled,
    )
    .option('--bodies <folder>', 'save there the proved bytes that each attempt sent', parseFilled)
    .addOption(new Option('--language <code>', 'of the report').choices(Object.keys(LANGUAGES)).default('en'))
    .option('--json', 'print JSON Lines')
    .action(async (file: string, flags: VerifyFlags) => {
      if (!(await verify(file, flags))) process.exitCode = ExitCode.failure;
    });
}

async function verify(file: string, flags: VerifyFlags): Promise<boolean> {
  const words = LANGUAGES[flags.language];
  const trust = await readTrust(flags, words);
  const report = flags.json ? new JsonReport(words) : new PlainReport(words);
  let isSound = true;
  const onFault = (fault: EvidenceFault): void => {
    isSound = false;
    report.fault(fault);
  };
  const judge = new CheckpointJudge(trust, onFault);
  const examiner = new Examiner(judge, onFault);

  const opened = await openFile(file, words);
  if (opened.kind === 'evidence') {
    for await (const attempt of examiner.examine(opened.scope, opened.lines)) {
      report.attempt(attempt);
      if (flags.bodies) await saveBody(flags.bodies, attempt);
    }
  } else {
    const checkpoints = checkpointsIn(opened.text, file, words);
    if (checkpoints.length === 0) throw unusable('not_evidence', file, words);
    for (const checkpoint of checkpoints) judge.admit(checkpoint);
  }

  const log = judge.conclude();
  if (!log && isSound) onFault({ cause: 'empty' });
  const keptSizes = [...new Set(trust.kept.map(({ size }) => size))];
  report.conclude({ log: isSound ? log : undefined, totals: examiner.totals, keptSizes });
  return isSound;
}

async function readTrust({ publicKey, checkpoint, proof }: VerifyFlags, words: Words): Promise<Trust> {
  return {
    verifiers: await readPublicKeys(publicKey, words),
    kept: await readKeptCheckpoints(checkpoint, words),
    proof: proof === undefined ? undefined : await readProof(proof, words),
  };
}

async function readProof(file: string, words: Words): Promise<Buffer[]> {
  const opened = await openFile(file, words);
  const proof = opened.kind === 'text' ? decodeProof(parseObject(opened.text)?.proof) : undefined;
  if (!proof) throw unusable('no_proof_list', file, words);
  return proof;
}

/** The name is made of the index alone, so that nothing in a file can choose where it is written. */
async function saveBody(folder: string, { index, body }: ProvedAttempt): Promise<void> {
  if (!body) return;
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, `entry-${index}.json`), body);
}
