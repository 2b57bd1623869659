// The panel runs this file in a browser, so it imports nothing. docs/evidence/receipts.md describes the format.

export const EVIDENCE_FORMAT = 'aviso-evidence';
export const EVIDENCE_VERSION = 1;

/** What the receipts were asked for, in the words of `GET /v1/evidence/receipts`. */
export interface EvidenceScope {
  readonly subject?: string;
  readonly origin_tenant_id?: string;
  readonly delivery_id?: string;
  readonly since?: string;
  readonly until?: string;
}

/** One sealed attempt, as the API gives it. `entry`, `body` and the hashes of `proof` are in base64. */
export interface EvidenceReceipt {
  readonly entry: string;
  readonly body: string | null;
  readonly index: number;
  readonly proof: readonly string[];
  readonly checkpoint: string;
}

export interface EvidencePage {
  readonly data: readonly EvidenceReceipt[];
  /** How many attempts of this page have no receipt, because they are not sealed yet. */
  readonly unsealed: number;
  /** The attempts of this page that the database no longer has as they were sealed. */
  readonly altered: readonly unknown[];
}

/** The proof that `checkpoint` extends the log as it was when it had `from` entries. */
export interface EvidenceConsistency {
  readonly from: number;
  readonly proof: readonly string[];
  readonly checkpoint: string;
}

export type EvidenceLine =
  | { kind: 'header'; format: string; version: number; scope: EvidenceScope; exported_at: string }
  | ({ kind: 'receipt' } & EvidenceReceipt)
  | ({ kind: 'consistency' } & EvidenceConsistency)
  | { kind: 'end'; receipts: number; unsealed: number; altered: number };

/**
 * Yields an evidence file a line at a time, each with its line feed. The last line comes only after the last page, so a
 * file whose writing failed is never taken for a whole one. `proveConsistency` is given the receipts' checkpoints.
 */
export async function* writeEvidenceFile(
  scope: EvidenceScope,
  pages: AsyncIterable<EvidencePage> | Iterable<EvidencePage>,
  proveConsistency?: (checkpoints: readonly string[]) => AsyncIterable<EvidenceConsistency>,
): AsyncGenerator<string, void> {
  const exported_at = new Date().toISOString();
  yield lineOf({ kind: 'header', format: EVIDENCE_FORMAT, version: EVIDENCE_VERSION, scope, exported_at });

  const checkpoints = new Set<string>();
  const totals = { receipts: 0, unsealed: 0, altered: 0 };
  for await (const { data, unsealed, altered } of pages) {
    totals.receipts += data.length;
    totals.unsealed += unsealed;
    totals.altered += altered.length;
    for (const { index, entry, body, proof, checkpoint } of data) {
      checkpoints.add(checkpoint);
      yield lineOf({ kind: 'receipt', index, entry, body, proof, checkpoint });
    }
  }
  for await (const consistency of proveConsistency?.([...checkpoints]) ?? [])
    yield lineOf({ kind: 'consistency', ...consistency });
  yield lineOf({ kind: 'end', ...totals });
}

/** The file is all ASCII, so an editor or a mail program that guesses its encoding wrongly cannot spoil it. */
function lineOf(line: EvidenceLine): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(line).replace(/[^ -~]/g, escape)}\n`;
}
