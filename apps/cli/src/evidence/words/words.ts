import type { Entry } from '@aviso/evidence';

/** Why a file that the user named cannot be used at all. */
export type FileProblem =
  | 'not_utf8'
  | 'too_large'
  | 'reformatted'
  | 'newer_format'
  | 'not_evidence'
  | 'no_checkpoint'
  | 'damaged_checkpoint'
  | 'no_key'
  | 'damaged_key'
  | 'key_in_evidence'
  | 'no_proof_list';

/** What each fault tells, by its cause. The causes are public: `--json` prints them. */
export interface FaultFacts {
  unreadable_line: object;
  bad_signature: object;
  unknown_key: { key: string };
  other_log: { origin: string; expected: string };
  entry_altered: { index: number; delivery_id?: string };
  unknown_entry: { index: number };
  body_altered: { index: number };
  out_of_scope: { index: number; scope: string };
  repeated: { index: number };
  miscounted: { said: number; found: number };
  altered_at_export: { attempts: number };
  after_end: object;
  cut_short: object;
  empty: object;
  forked: { size: number };
  not_extended: { from: number; to: number };
  no_consistency_proof: { from: number; to: number };
}

export type FaultCause = keyof FaultFacts;

/** `line` is of the file under test, and `kept` names a kept checkpoint by its size. A fault of the whole has neither. */
export type EvidenceFault<Cause extends FaultCause = FaultCause> = {
  [Each in Cause]: { cause: Each; line?: number; kept?: number } & FaultFacts[Each];
}[Cause];

/** All that `aviso evidence verify` says, in one language. */
export interface Words {
  readonly problems: Record<FileProblem, (file: string) => string>;
  readonly faults: { [Cause in FaultCause]: (facts: FaultFacts[Cause]) => string };
  readonly atLine: (line: number) => string;
  readonly atKept: (size: number) => string;

  readonly attempt: (index: number, entry: Entry) => string;
  readonly labels: Record<
    'document' | 'taxpayer' | 'event' | 'started' | 'destination' | 'result' | 'location' | 'answer' | 'body',
    string
  >;
  readonly notRecorded: string;
  readonly succeeded: string;
  readonly failed: string;
  readonly status: (code: number) => string;
  readonly bodyProved: (bytes: number) => string;
  readonly bodyAbsent: string;

  readonly notVerified: string;
  readonly moreFaults: (count: number) => string;
  readonly soundAlone: (receipts: number) => string;

  readonly verified: string;
  readonly signed: (origin: string, size: number, keys: string) => string;
  readonly recorded: (attempts: number) => string;
  readonly withoutBody: (attempts: number) => string;
  readonly extendsKept: (size: number) => string;
  readonly precedesKept: (size: number) => string;
  readonly unchangedSinceKept: (attempts: number) => string;
  readonly sealedAfterKept: (attempts: number, firstIndex: number) => string;
  readonly unsealed: (attempts: number) => string;

  readonly doesNotProve: string;
  readonly noKept: string;
  readonly limits: readonly string[];
}
