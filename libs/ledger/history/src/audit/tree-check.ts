import { groupBy } from '@aviso/batching';
import type { Realm } from '@aviso/contracts';
import {
  appendLeaves,
  EMPTY_FRONTIER,
  type Frontier,
  judgeSignatures,
  parseSignedCheckpoint,
  rootOf,
  type SignedCheckpoint,
  type Subtree,
  type Verifier,
} from '@aviso/evidence';
import type { Session } from '@aviso/postgres';
import { BLOCK_LEVEL, findMisfitBundle, type SealedLeaf } from '../log/leaves';
import { type Log, originStem } from '../log/log';
import { keyOfSubtree, readStoredSubtrees } from '../log/proofs';
import type { LogFinding } from './findings';

/** What the auditor trusts, as against what the database says. */
export interface AuditTrust {
  readonly verifiers: readonly Verifier[];
  /** Checkpoints that somebody kept, of any log. */
  readonly kept: readonly SignedCheckpoint[];
}

/** Hashes a log again from its leaves, and holds it to its own checkpoint, its stored subtrees and the kept checkpoints. */
export class TreeCheck {
  private frontier: Frontier = EMPTY_FRONTIER;
  private readonly keptBySize: Map<number, SignedCheckpoint[]>;
  /** Every subtree above a wrong one is wrong too, so those that start before here are not named again. */
  private wrongUpTo = 0;

  constructor(
    private readonly session: Session,
    private readonly realm: Realm,
    private readonly log: Log,
    private readonly trust: AuditTrust,
  ) {
    const own = trust.kept.filter(({ origin }) => origin === log.origin);
    this.keptBySize = groupBy(own, ({ size }) => size);
  }

  /** Takes the leaves that are stored of the indexes up to `to`, after those that it has had. */
  async *add(leaves: readonly SealedLeaf[], to: number): AsyncGenerator<LogFinding> {
    const made: (Subtree & { hash: Buffer })[] = [];
    const keep = (subtree: Subtree, hash: Buffer): unknown =>
      subtree.level >= BLOCK_LEVEL && made.push({ ...subtree, hash });
    for (const { index, hash } of leaves) {
      if (index !== this.frontier.size) break;
      this.frontier = appendLeaves(this.frontier, [hash], keep);
      for (const { size, root } of this.keptBySize.get(index + 1) ?? [])
        if (!root.equals(rootOf(this.frontier)))
          yield ofKept(size, 'has another root: the log has been rewritten since');
    }
    yield* this.compareStored(made);
    if (this.frontier.size < to)
      yield ofLog(`Entry ${this.frontier.size} is missing from it, or stands twice`);
  }

  /** Whether the tree has every leaf up to `to`. After a gap, no later root can be worked out. */
  reaches(to: number): boolean {
    return this.frontier.size === to;
  }

  async *conclude(): AsyncGenerator<LogFinding> {
    const { feedId, origin, size, root, checkpoint } = this.log;
    const misfit = await findMisfitBundle(this.session, feedId);
    if (misfit !== undefined)
      yield ofLog(`Its leaves from entry ${misfit} on overlap others, or end in part of one`);
    if (this.reaches(size) && !rootOf(this.frontier).equals(root))
      yield ofLog(`Its ${size} entries do not have the root that its checkpoint gives`);
    const fault = this.signatureFault(parseSignedCheckpoint(checkpoint) as SignedCheckpoint);
    if (fault) yield ofLog(`Its checkpoint ${fault}`);
    // An entry names no tenant, so only the origin ties a history to its own.
    else if (!this.trust.verifiers.some(({ name }) => origin.startsWith(originStem(name, this.realm))))
      yield ofLog(`Its checkpoint is of ${origin}, and not of this tenant and environment`);

    for (const kept of [...this.keptBySize.values()].flat()) {
      const keptFault = this.signatureFault(kept);
      if (keptFault) yield ofKept(kept.size, keptFault);
      if (kept.size > this.frontier.size)
        yield ofKept(kept.size, `is longer than the log, which is whole only up to ${this.frontier.size}`);
    }
  }

  /** Proofs are made of the stored subtrees, and the first that differs also shows roughly where a leaf was changed. */
  private async *compareStored(made: readonly (Subtree & { hash: Buffer })[]): AsyncGenerator<LogFinding> {
    const stored = await readStoredSubtrees(this.session, this.log.feedId, made);
    for (const { level, index, hash } of made) {
      const [start, end] = [index * 2 ** level, (index + 1) * 2 ** level];
      if (stored.get(keyOfSubtree({ level, index }))?.equals(hash) || start < this.wrongUpTo) continue;
      this.wrongUpTo = end;
      yield ofLog(`Its entries ${start} to ${end - 1} do not have the hash that is stored for them`);
    }
  }

  private signatureFault(checkpoint: SignedCheckpoint): string | undefined {
    const { verdict } = judgeSignatures(checkpoint, this.trust.verifiers);
    if (verdict === 'good') return undefined;
    return verdict === 'bad' ? 'is not what was signed' : 'is signed by none of the keys';
  }
}

function ofLog(fault: string): LogFinding {
  return { problem: 'log', detail: `${fault}.` };
}

function ofKept(size: number, fault: string): LogFinding {
  return { problem: 'kept_checkpoint', detail: `The one of size ${size} ${fault}.` };
}
