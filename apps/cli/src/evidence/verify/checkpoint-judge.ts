import { judgeSignatures, provesConsistency, type SignedCheckpoint, type Verifier } from '@aviso/evidence';
import type { ConsistencyLine } from '../files/parse-line';
import type { EvidenceFault } from '../words/words';

type Place = Pick<EvidenceFault, 'line' | 'kept'>;

export interface Trust {
  readonly verifiers: readonly Verifier[];
  readonly kept: readonly SignedCheckpoint[];
  /** A consistency proof that came apart from the file. */
  readonly proof?: readonly Buffer[];
}

/** What the good checkpoints of a file say of their log. */
export interface SignedLog {
  readonly origin: string;
  readonly size: number;
  readonly keys: readonly string[];
}

/**
 * Decides which checkpoints of a file are believed, and whether they agree with those that the user kept. A file has
 * several if the log grew while it was written, and each of them must agree.
 */
export class CheckpointJudge {
  /** The size of the largest kept checkpoint. It covers the entries below that index. */
  readonly keptSize: number;
  private readonly verdicts = new Map<string, boolean>();
  private readonly admitted = new Map<number, SignedCheckpoint>();
  private readonly proofs = new Map<string, readonly Buffer[]>();
  private readonly keys = new Set<string>();
  private origin: string | undefined;

  constructor(
    private readonly trust: Trust,
    private readonly onFault: (fault: EvidenceFault) => void,
  ) {
    this.keptSize = trust.kept.reduce((largest, { size }) => Math.max(largest, size), 0);
  }

  /** Whether receipts may rest on this checkpoint. A fault is reported only where the checkpoint first appears. */
  admit(checkpoint: SignedCheckpoint, line?: number): boolean {
    const identity = identityOf(checkpoint);
    const verdict = this.verdicts.get(identity) ?? this.admitNew(checkpoint, { line });
    this.verdicts.set(identity, verdict);
    return verdict;
  }

  offerProof({ from, checkpoint, proof }: ConsistencyLine): void {
    this.proofs.set(`${from} ${checkpoint.size}`, proof);
  }

  /** Compares the file's checkpoints with the kept ones. Gives nothing if the file had no good checkpoint. */
  conclude(): SignedLog | undefined {
    if (this.origin === undefined) return undefined;
    const admitted = [...this.admitted.values()];
    const size = admitted.reduce((largest, each) => Math.max(largest, each.size), 0);
    const log = { origin: this.origin, size, keys: [...this.keys] };
    for (const kept of this.trust.kept) {
      const place = { kept: kept.size };
      if (!this.isOfThisLog(kept, place)) continue;
      const fault = admitted.map((each) => this.compare(kept, each)).find(Boolean);
      if (fault) this.onFault({ ...fault, ...place });
    }
    return log;
  }

  private admitNew(checkpoint: SignedCheckpoint, place: Place): boolean {
    if (!this.isOfThisLog(checkpoint, place)) return false;
    const { size, root } = checkpoint;
    if (this.admitted.get(size)?.root.equals(root) === false) {
      this.onFault({ cause: 'forked', size, ...place });
      return false;
    }
    this.admitted.set(size, checkpoint);
    return true;
  }

  /** One key signs the logs of all tenants, so a good signature is not enough. The first good checkpoint names the log. */
  private isOfThisLog(checkpoint: SignedCheckpoint, place: Place): boolean {
    const { origin, note } = checkpoint;
    const signature = judgeSignatures(checkpoint, this.trust.verifiers);
    let fault: EvidenceFault | undefined;
    if (signature.verdict === 'good') {
      const expected = (this.origin ??= origin);
      this.keys.add(labelOf(signature.verifier.name, signature.verifier.id));
      if (origin !== expected) fault = { cause: 'other_log', origin, expected };
    } else if (signature.verdict === 'bad') fault = { cause: 'bad_signature' };
    else
      fault = {
        cause: 'unknown_key',
        key: note.signatures.map(({ name, keyId }) => labelOf(name, keyId)).join(', '),
      };
    if (fault) this.onFault({ ...fault, ...place });
    return !fault;
  }

  private compare(kept: SignedCheckpoint, signed: SignedCheckpoint): EvidenceFault | undefined {
    const [earlier, later] = kept.size <= signed.size ? [kept, signed] : [signed, kept];
    const [from, to] = [earlier.size, later.size];
    if (from === to) return earlier.root.equals(later.root) ? undefined : { cause: 'forked', size: to };
    const proof = from === 0 ? [] : (this.proofs.get(`${from} ${to}`) ?? this.trust.proof);
    if (!proof) return { cause: 'no_consistency_proof', from, to };
    return provesConsistency(proof, earlier, later) ? undefined : { cause: 'not_extended', from, to };
  }
}

/** A key as its published form begins, by which a person can tell it from others. */
function labelOf(name: string, id: Buffer): string {
  return `${name}+${id.toString('hex')}`;
}

function identityOf({ note }: SignedCheckpoint): string {
  const lines = note.signatures.map(({ name, keyId, signature }) => [
    labelOf(name, keyId),
    signature.toString('hex'),
  ]);
  return JSON.stringify([note.text, lines]);
}
