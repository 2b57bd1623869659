import type { Schemas } from '../api/client';

export type Recovery = Schemas['RecoveryView'];
type Counts = Pick<Recovery, 'status' | 'queued' | 'delivered' | 'pending' | 'failed'>;

/**
 * - `waiting`: everything is queued, and some of it has not arrived yet.
 * - `empty`: there was nothing to queue.
 * - `untracked`: what became of some deliveries was not recorded, as when an older release queued them.
 */
export type Verdict = 'running' | 'stopped' | 'failed' | 'waiting' | 'empty' | 'untracked' | 'arrived';

/** The API's `completed` means only that everything is queued, so it alone is never good news. */
export function verdictOf({ status, queued, delivered, pending, failed }: Counts): Verdict {
  if (status !== 'completed') return status;
  if (failed > 0) return 'failed';
  if (pending > 0) return 'waiting';
  if (queued === 0) return 'empty';
  return delivered === queued ? 'arrived' : 'untracked';
}

export function isInProgress({ status, pending }: Counts): boolean {
  return status === 'running' || pending > 0;
}
