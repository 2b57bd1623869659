import { ENVIRONMENTS } from '@aviso/contracts';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { IANAZone } from 'luxon';
import { type ClientOptions, connect, URL_HELP } from '../client/connection';
import { ExitCode } from '../process/failure';
import { note } from '../process/terminal';
import { noteClashes, rowsWithAbsentPartners } from './clashes';
import { readImportFile, type ReadingOptions } from './reading/read-file';
import { DATE_ORDERS } from './reading/times';
import { type ReportOptions, reportRefusals, reportResults } from './report';
import type { ImportRow } from './rows';
import { type RowResult, sendRows } from './send';

type ImportOptions = ClientOptions & ReadingOptions & ReportOptions & { readonly overwrite?: boolean };

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('move tenants, keys and endpoints in from CSV or JSON Lines (admin)')
    .argument('<files...>', 'checked together before anything changes; - is standard input')
    .option('--dry-run', 'only say what would change')
    .option('--overwrite', 'also undo what was changed, revoked or deleted in Aviso since the last import')
    .addOption(new Option('--environment <name>', 'for the rows that name none').choices(ENVIRONMENTS))
    .option('--encoding <name>', 'such as windows-1252 or utf-16', parseEncoding, 'utf-8')
    .option(
      '--time-zone <zone>',
      'of times with no offset',
      parseZone,
      Intl.DateTimeFormat().resolvedOptions().timeZone,
    )
    .addOption(new Option('--date-order <order>', 'of dates such as 01/02/2026').choices(DATE_ORDERS))
    .option(
      '--ignore <columns>',
      'leave these columns out; keys.csv:notes is that of one file',
      (text, earlier: string[] = []) => [...earlier, ...text.split(',')],
    )
    .option('--url <url>', URL_HELP)
    .option('--key <key>', 'the admin key (default: AVISO_KEY, or that of `npm start`)')
    .option('--json', 'print JSON, one line for each row')
    .action(importFiles);
}

async function importFiles(files: string[], options: ImportOptions): Promise<void> {
  const rowsByFile: ImportRow[][] = [];
  for (const file of files) rowsByFile.push(await readImportFile(file, options));
  const rows = rowsByFile.flat();
  noteClashes(rows);

  const { dryRun, overwrite } = options;
  const client = await connect(options, 'admin');
  const checked = await sendRows(client, rows, { dry_run: true, overwrite });
  if (failOnRefusals(checked, options, 'Nothing was changed.')) return;
  for (const { file, line, fields } of rowsWithAbsentPartners(rows))
    note(`${file}:${line}: the partner ${fields.partner_id} has no row in these files. Check its spelling.`);
  if (dryRun) {
    reportResults(checked, options);
    return note('This was a dry run. Nothing was changed.');
  }

  const results = await sendRows(client, rows, { overwrite }).catch((error: unknown) => {
    note('The import has stopped part of the way. Run it again to finish it.');
    throw error;
  });
  reportResults(results, options);
  failOnRefusals(
    results,
    options,
    'Aviso has changed since they were checked. The other tenants were imported.',
  );
}

function failOnRefusals(results: readonly RowResult[], options: ReportOptions, consequence: string): boolean {
  const refused = results.filter(({ outcome }) => outcome === 'refused');
  if (refused.length === 0) return false;
  reportRefusals(refused, options);
  note(`${refused.length} of ${results.length} rows cannot be imported. ${consequence}`);
  process.exitCode = ExitCode.failure;
  return true;
}

function parseEncoding(name: string): string {
  try {
    return new TextDecoder(name).encoding;
  } catch {
    throw new InvalidArgumentError('It must be an encoding such as utf-8, windows-1252 or utf-16.');
  }
}

function parseZone(name: string): string {
  if (IANAZone.isValidZone(name)) return name;
  throw new InvalidArgumentError('It must be a zone such as America/El_Salvador or UTC.');
}
