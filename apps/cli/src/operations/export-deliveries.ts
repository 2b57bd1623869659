import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { parseFilled } from '../client/arguments';
import { type ClientOptions, connect } from '../client/connection';
import { writeWhole } from '../client/write-whole';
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
      'a file, which is written only if the export is whole (default: print it)',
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
      const client = await connect(options, 'tenant');
      const query = { ...filterQuery(filters), format, excel };
      const content = client.exportDeliveries({ query, timeoutMs: LONGEST_SILENCE_MS });
      if (out === undefined || out === '-') return pipeline(content, process.stdout, { end: false });
      await writeWhole(out, withProgress(content));
      note(`The whole export is in ${out}.`);
    });
}

async function* withProgress(content: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const bytes of content) {
    size += bytes.length;
    showProgress(`${(size / 1e6).toFixed(1)} MB`);
    yield bytes;
  }
}
