import type { Interest } from '@aviso/directory';

/** The positions of a feed after `after`, up to and including `through`. */
export interface FeedStretch {
  readonly after: number;
  readonly through: number;
}

/** A change takes effect when it commits, a little after its recorded time. No transaction stays open this long. */
const COMMIT_MARGIN_MS = 60_000;

/** The same positions as few stretches, in order. */
export function mergeStretches(stretches: readonly FeedStretch[]): FeedStretch[] {
  const merged: { after: number; through: number }[] = [];
  for (const { after, through } of stretches.toSorted((one, other) => one.after - other.after)) {
    const last = merged.at(-1);
    if (last && after <= last.through) last.through = Math.max(last.through, through);
    else merged.push({ after, through });
  }
  return merged;
}

/**
 * The times at which an event that the endpoint now wants may have got no delivery: while it was disabled, and before
 * its patterns and filter were last set. Whatever its known changes do not reach back to is included.
 */
export function lapsesOf({ enabled, changes, createdAt }: Interest): { fromMs: number; untilMs: number }[] {
  const lapses = [];
  let isOff = !enabled;
  let untilMs = Infinity;
  for (const { type, atMs } of changes) {
    if (!isOff) untilMs = atMs + COMMIT_MARGIN_MS;
    if (type === 'created' || type === 'edited') break;
    isOff = type === 'enabled';
    if (!isOff) lapses.push({ fromMs: atMs - COMMIT_MARGIN_MS, untilMs });
  }
  return [...lapses, { fromMs: createdAt.getTime(), untilMs }];
}
