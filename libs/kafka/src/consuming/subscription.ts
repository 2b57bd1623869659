import type { Topic } from '@aviso/contracts';
import type { Hold, RecordBatch } from '../records';

export interface GroupOptions {
  /** The consumer group's name, without the installation's prefix. */
  readonly group: string;
  readonly topics: readonly Topic[];
  /** Whether finished records are committed at once, or about once a second. */
  readonly commit: 'each-batch' | 'periodically';
  /** Where a group starts that has committed nothing; `earliest` by default. */
  readonly from?: 'earliest' | 'latest';
  /** How long an idle fetch waits. The default, a second, is also the most unless it is unhurried. */
  readonly maxWaitMs?: number;
  /** Rebalances and stops may take a few seconds more, and the consumer costs less while idle. */
  readonly isUnhurried?: boolean;
}

export interface Subscription extends GroupOptions {
  readonly handle: (batch: RecordBatch) => Promise<Hold | undefined>;
  readonly assigned: (partitions: readonly number[]) => void;
}

export type GroupState = 'starting' | 'connected' | 'disconnected';
