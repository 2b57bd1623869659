import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { parseFilled } from '../client/arguments';
import { type ClientOptions, connect } from '../client/connection';
import { writeWhole } from '../client/write-whole';
import { UsageError } from '../process/failure';
import { note, showProgress } from '../process/terminal';
import { type FilterFlags, filterQuery, withFilters } from './delivery-filters';

interface ExportFlags extends FilterFlags {
  readonly format?: 'csv' | 'jsonl';
  readonly excel?: 'comma' | 'semicolon';
  readonly out?: string;
}

/** Aviso sends nothing while it searches the archive for the next row that meets the filters. */
const LONGEST_SILENCE_MS = 600_000;

export function addExportCommand(deliveries: Command): void {
  const options = deliveries.opts<ClientOptions>();
  withFilters(deliveries.command('export'))
    .description('write them all as CSV or JSON Lines, with those of the archive')
    .option(
      '--out <file>',
      'a file, which is written only if the export is whole (default: standard output)',
      parseFilled,
    )
    .addOption(
      new Option('--format <format>', 'jsonl with --json or a file named so, else csv').choices([
        'csv',
        'jsonl',
      ]),
    )
    .addOption(
      new Option('--excel <separator>', 'for an Excel with this list separator').choices([
        'comma',
        'semicolon',
      ]),
    )
    .action(async ({ out, format, excel, ...filters }: ExportFlags) => {
      format ??= options.json || /\.(jsonl|ndjson)$/i.test(out ?? '') ? 'jsonl' : 'csv';
      const isPrinted = out === undefined || out === '-';
      // An export holds users' text as it is, and a terminal would obey the control characters in that.
      if (isPrinted && process.stdout.isTTY)
        throw new UsageError('Give --out, or pipe the export to a program.');
      const client = await connect(options, 'tenant');
      const query = { ...filterQuery(filters), format, excel };
      const content = client.exportDeliveries({ query, timeoutMs: LONGEST_SILENCE_MS });
      if (isPrinted) return pipeline(content, process.stdout, { end: false });
      await writeWhole(out, withProgress(content));
      note(`The whole export is in ${out}.`);
    });
}

async function* withProgress(content: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const bytes of content) {
    size += bytes.length;
    showProgress(`${(size / 1e6).toFixed(1)} MB`);
    yield bytes;
  }
}
