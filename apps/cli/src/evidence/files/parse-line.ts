import { decodeBase64, decodeProof, parseSignedCheckpoint, type SignedCheckpoint } from '@aviso/evidence';
import { parseObject } from './open-file';

export interface ReceiptLine {
  readonly kind: 'receipt';
  readonly index: number;
  readonly entry: Buffer;
  readonly body: Buffer | null;
  readonly proof: readonly Buffer[];
  readonly checkpoint: SignedCheckpoint;
}

export interface ConsistencyLine {
  readonly kind: 'consistency';
  readonly from: number;
  readonly proof: readonly Buffer[];
  readonly checkpoint: SignedCheckpoint;
}

export interface EndLine {
  readonly kind: 'end';
  readonly receipts: number;
  readonly unsealed: number;
  readonly altered: number;
}

/** Decodes a line after an evidence file's header, and believes nothing of it. Undefined if it has no known form. */
export function parseLine(text: string): ReceiptLine | ConsistencyLine | EndLine | undefined {
  const line = parseObject(text) ?? {};
  const { kind, index, from, receipts, unsealed, altered } = line;
  if (kind === 'end')
    return isCount(receipts) && isCount(unsealed) && isCount(altered)
      ? { kind, receipts, unsealed, altered }
      : undefined;

  const proof = decodeProof(line.proof);
  const checkpoint = typeof line.checkpoint === 'string' ? parseSignedCheckpoint(line.checkpoint) : undefined;
  if (!proof || !checkpoint) return undefined;
  if (kind === 'consistency') return isCount(from) ? { kind, from, proof, checkpoint } : undefined;

  const entry = decodeBase64(line.entry);
  const body = line.body === null ? null : decodeBase64(line.body);
  if (kind !== 'receipt' || !isCount(index) || !entry || body === undefined) return undefined;
  return { kind, index, entry, body, proof, checkpoint };
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
