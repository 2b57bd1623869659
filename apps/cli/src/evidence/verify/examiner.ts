import type { EvidenceScope } from '@aviso/client';
import { type Entry, hashLeaf, IndexSet, provesInclusion, sha256 } from '@aviso/evidence';
import type { TextLine } from '../files/lines';
import { parseObject } from '../files/open-file';
import { type EndLine, parseLine, type ReceiptLine } from '../files/parse-line';
import type { EvidenceFault } from '../words/words';
import type { CheckpointJudge } from './checkpoint-judge';

const SCOPED = ['subject', 'origin_tenant_id', 'delivery_id'] as const;
const DELIVERY_ID = /(?<="delivery_id":")\w{1,64}(?=")/;

/** An attempt that a signed checkpoint vouches for, with the bytes sent if the file has them. */
export interface ProvedAttempt {
  readonly index: number;
  readonly entry: Entry;
  readonly body: Buffer | null;
}

export interface ReceiptTotals {
  receipts: number;
  /** The receipts that have no fault of their own. */
  sound: number;
  withoutBody: number;
  /** The sound receipts whose entries were in the log by the time of a kept checkpoint. */
  covered: number;
  unsealed: number;
}

/** Examines the receipts of an evidence file in one pass. Of a receipt it keeps only the index. */
export class Examiner {
  readonly totals: ReceiptTotals = { receipts: 0, sound: 0, withoutBody: 0, covered: 0, unsealed: 0 };
  private readonly seen = new IndexSet();
  private unreadableLines = 0;

  constructor(
    private readonly judge: CheckpointJudge,
    private readonly onFault: (fault: EvidenceFault) => void,
  ) {}

  async *examine(scope: EvidenceScope, lines: AsyncIterable<TextLine>): AsyncGenerator<ProvedAttempt, void> {
    let hasEnded = false;
    for await (const { number, text } of lines) {
      if (hasEnded) return this.onFault({ cause: 'after_end', line: number });
      const line = parseLine(text);
      if (!line) {
        this.unreadableLines++;
        this.onFault({ cause: 'unreadable_line', line: number });
      } else if (line.kind === 'receipt') {
        const attempt = this.takeReceipt(line, number, scope);
        if (attempt) yield attempt;
      } else if (line.kind === 'consistency') {
        if (this.judge.admit(line.checkpoint, number)) this.judge.offerProof(line);
      } else {
        hasEnded = true;
        this.takeEnd(line);
      }
    }
    if (!hasEnded) this.onFault({ cause: 'cut_short' });
  }

  private takeReceipt(receipt: ReceiptLine, line: number, scope: EvidenceScope): ProvedAttempt | undefined {
    const { index, body, checkpoint } = receipt;
    this.totals.receipts++;
    if (!this.judge.admit(checkpoint, line)) return undefined;
    const entry = proveEntry(receipt, scope);
    if ('cause' in entry) return void this.onFault({ ...entry, line });
    if (this.seen.has(index)) return void this.onFault({ cause: 'repeated', index, line });

    this.seen.add(index);
    this.totals.sound++;
    if (!body) this.totals.withoutBody++;
    if (index < this.judge.keptSize) this.totals.covered++;
    return { index, entry: entry.proved, body };
  }

  private takeEnd({ receipts: said, unsealed, altered }: EndLine): void {
    const found = this.totals.receipts;
    this.totals.unsealed = unsealed;
    // A row that was removed is in no receipt, so only this count tells of it.
    if (altered > 0) this.onFault({ cause: 'altered_at_export', attempts: altered });
    // A line that cannot be read may have been a receipt, and has been reported already.
    if (said < found || said > found + this.unreadableLines)
      this.onFault({ cause: 'miscounted', said, found });
  }
}

function proveEntry(receipt: ReceiptLine, scope: EvidenceScope): { proved: Entry } | EvidenceFault {
  const { index, body, proof, checkpoint } = receipt;
  if (!provesInclusion(proof, { index, hash: hashLeaf(receipt.entry) }, checkpoint))
    // Nothing vouches for this entry, so nothing of it is shown but a well-formed id, by which to look it up.
    return { cause: 'entry_altered', index, delivery_id: DELIVERY_ID.exec(receipt.entry.toString())?.[0] };
  const entry = parseObject(receipt.entry.toString()) as Entry | undefined;
  if (entry?.version !== 1) return { cause: 'unknown_entry', index };
  if (body && sha256(body).toString('hex') !== entry.body_sha256) return { cause: 'body_altered', index };

  // The header is not signed, so it could otherwise put one document's name on the receipts of another.
  const sealed = { ...entry, origin_tenant_id: entry.origin_tenant_id ?? tenantOfLog(checkpoint.origin) };
  const stray = SCOPED.find((name) => !isNamedBy(scope[name], sealed[name]));
  return stray ? { cause: 'out_of_scope', index, scope: JSON.stringify(scope[stray]) } : { proved: entry };
}

/** A partner's own events go by its own id. A log's name has that after the installation's, which is in two parts. */
function tenantOfLog(origin: string): string | null {
  return origin.split('/')[2] ?? null;
}

/** A header that names nothing fits any entry. An editor may have stored the accents of a name in another form. */
function isNamedBy(label: unknown, sealed: string | null): boolean {
  return (label ?? null) === null || (typeof label === 'string' && label.normalize() === sealed?.normalize());
}
