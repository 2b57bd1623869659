import { explain } from '../failure';

export type CheckName = 'postgres' | 'migrations' | 'deliveries' | 'kafka' | 'topics' | 'consumers';

export interface Problem {
  readonly code: string;
  readonly message: string;
  /** What to do about it. */
  readonly remedy: string;
}

export interface Finding {
  readonly summary: string;
  readonly problems?: readonly Problem[];
}

export interface Check extends Required<Finding> {
  readonly name: CheckName;
  readonly status: 'ok' | 'failed' | 'skipped';
}

/** A check that cannot be finished has failed, and `remedy` is the advice for that. */
export async function check(
  name: CheckName,
  remedy: string,
  examine: () => Promise<Finding>,
): Promise<Check> {
  const { summary, problems = [] } = await examine().catch((error: unknown) => ({
    summary: 'no usable answer',
    problems: [{ code: 'error', message: explain(error), remedy }],
  }));
  return { name, status: problems.length === 0 ? 'ok' : 'failed', summary, problems };
}

/** One cause is reported once: what depends on a failed check is not tried. */
export function skipped(name: CheckName, needs: CheckName): Check {
  return { name, status: 'skipped', summary: `needs ${needs}`, problems: [] };
}

export function describeCheck({ name, status, summary, problems }: Check): string {
  const label = status === 'failed' ? 'FAILED' : status;
  const indent = ' '.repeat(9);
  return [
    `${label.padEnd(indent.length)}${name.padEnd(12)}${summary}`,
    ...problems.flatMap(({ message, remedy }) => [`${indent}${message}`, `${indent}To do: ${remedy}`]),
  ].join('\n');
}
