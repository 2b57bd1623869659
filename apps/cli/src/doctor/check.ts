import { explain } from '../process/failure';

export type CheckName =
  'postgres' | 'migrations' | 'deliveries' | 'archive' | 'kafka' | 'topics' | 'consumers' | 'sources';

export interface Ailment {
  readonly code: string;
  readonly message: string;
  /** What to do about it. */
  readonly remedy: string;
}

export interface Examination {
  readonly summary: string;
  readonly problems?: readonly Ailment[];
}

export interface Check extends Required<Examination> {
  readonly name: CheckName;
  readonly status: 'ok' | 'failed' | 'skipped';
}

/** Runs one check. If `examine` throws, the check has failed, and `remedy` is the advice that it gives. */
export async function check(
  name: CheckName,
  remedy: string,
  examine: () => Promise<Examination>,
): Promise<Check> {
  const { summary, problems = [] } = await examine().catch((error: unknown) => ({
    summary: 'no usable answer',
    problems: [{ code: 'error', message: explain(error), remedy }],
  }));
  return { name, status: problems.length === 0 ? 'ok' : 'failed', summary, problems };
}

/** Stands for a check that was not run because one that it needs has failed, so that one cause is reported once. */
export function skipped(name: CheckName, needs: CheckName): Check {
  return { name, status: 'skipped', summary: `needs ${needs}`, problems: [] };
}

const INDENT = ' '.repeat(9);

export function describeCheck({ name, status, summary, problems }: Check): string {
  const label = status === 'failed' ? 'FAILED' : status;
  return [
    `${label.padEnd(INDENT.length)}${name.padEnd(12)}${summary}`,
    ...problems.map((problem) => describeRemedy('', problem)),
  ].join('\n');
}

/** Two lines: what is the matter, after the label, and what to do about it. */
export function describeRemedy(
  label: string,
  { message, remedy }: { message: string; remedy: string },
): string {
  return `${label.padEnd(INDENT.length)}${message}\n${INDENT}To do: ${remedy}`;
}
