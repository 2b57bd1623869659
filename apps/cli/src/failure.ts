import { inspect } from 'node:util';
import { SettingsError } from '@aviso/settings';

export const ExitCode = { ok: 0, failure: 1, usage: 2 } as const;

/** The command was given something that it cannot work with. */
export class UsageError extends Error {}

/** Prints why the command failed, and gives its exit code. */
export function reportFailure(error: unknown): number {
  console.error(`\n${explain(error)}`);
  return error instanceof SettingsError || error instanceof UsageError ? ExitCode.usage : ExitCode.failure;
}

/** Messages alone, except for a bug of ours, where the stack is what helps. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  if (error instanceof TypeError || error instanceof ReferenceError) return String(error.stack);
  if (error instanceof AggregateError && !error.message) return error.errors.map(explain).join('; ');
  const cause = error.cause === undefined ? '' : explain(error.cause);
  return error.message.includes(cause) ? error.message : `${error.message}: ${cause}`;
}
