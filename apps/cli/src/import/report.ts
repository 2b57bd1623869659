import { note, say, sayJson, sayTable } from '../process/terminal';
import { ROW_KINDS } from './rows';
import type { RowResult } from './send';

export interface ReportOptions {
  readonly json?: boolean;
  readonly dryRun?: boolean;
}

/** Prints each fault with its file, line and column. It prints none of the row's values, since any may be a misplaced secret. */
export function reportRefusals(refused: readonly RowResult[], { json }: ReportOptions): void {
  for (const { row, outcome, errors } of refused) {
    const { file, line, kind, headings } = row;
    const faults = errors.map(({ field, message }) => ({ column: headings[field] ?? field, message }));
    if (json) sayJson({ file, line, kind, outcome, errors: faults });
    else for (const { column, message } of faults) say(`${file}:${line}: ${column} ${message}`);
  }
}

/** Prints what was done or would be, and then how much of it. A real run does not list what it simply created. */
export function reportResults(results: readonly RowResult[], { json, dryRun }: ReportOptions): void {
  const accepted = results.filter(({ outcome }) => outcome !== 'refused');
  for (const { row, errors, ...result } of accepted) {
    const { file, line, kind, fields } = row;
    const { tenant_id, id } = fields;
    if (json) {
      sayJson({ file, line, kind, tenant_id, id, ...result });
      continue;
    }
    const name =
      kind === 'tenant'
        ? `tenant ${tenant_id}`
        : [kind, id, 'of', tenant_id ?? 'a publisher'].filter(Boolean).join(' ');
    for (const remark of remarksOn(result, dryRun)) say(`${file}:${line}: ${name}: ${remark}`);
  }

  if (!json) sayCounts(accepted, dryRun);
  if (accepted.some(({ outcome, kept }) => outcome === 'left_deleted' || kept.length > 0))
    note(
      'What was changed in Aviso since it was imported is kept. --overwrite would put the files in its place.',
    );
}

function remarksOn(
  { outcome, changed, kept, warnings }: Omit<RowResult, 'row' | 'errors'>,
  dryRun: boolean | undefined,
): string[] {
  return [
    outcome === 'created' && dryRun && 'would be created',
    outcome === 'updated' && `${dryRun ? 'would change' : 'changed'} ${changed.join(', ')}`,
    outcome === 'left_deleted' && 'was deleted or revoked in Aviso, and stays so',
    kept.length > 0 && `keeps the ${kept.join(', ')} that it has in Aviso`,
    ...warnings,
  ].filter((remark) => typeof remark === 'string');
}

function sayCounts(results: readonly RowResult[], dryRun: boolean | undefined): void {
  const outcomes = ['created', 'updated', 'unchanged', 'left_deleted'] as const;
  sayTable([
    ['', ...(dryRun ? ['TO CREATE', 'TO UPDATE'] : ['CREATED', 'UPDATED']), 'UNCHANGED', 'LEFT DELETED'],
    ...ROW_KINDS.map((kind) => [
      `${kind}s`,
      ...outcomes.map(
        (outcome) =>
          results.filter((result) => result.row.kind === kind && result.outcome === outcome).length,
      ),
    ]),
  ]);
}
