import { Readable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { TextDecoderStream } from 'node:stream/web';
import { type Environment, printable } from '@aviso/contracts';
import { openInput } from '../../client/arguments';
import { UsageError } from '../../process/failure';
import { note } from '../../process/terminal';
import type { ImportRow, WrittenRow } from '../rows';
import { bareWord, COLUMNS, fieldNamed } from './columns';
import { readCsvRows } from './csv-rows';
import { readJsonRows } from './json-rows';
import { readRow } from './read-row';
import { type DateOrder, TimeReader } from './times';

export interface ReadingOptions {
  readonly encoding: string;
  readonly timeZone: string;
  readonly dateOrder?: DateOrder;
  readonly environment?: Environment;
  /** Columns to leave out. One that is written as `file:column` is left out of that file alone. */
  readonly ignore?: readonly string[];
}

/** Reads a CSV or JSON Lines file. What is wrong with one row is noted in that row, and what is wrong with the file is thrown. */
export async function readImportFile(file: string, options: ReadingOptions): Promise<ImportRow[]> {
  const text = (await decode(file, options.encoding)).replace(/\r\n?/g, '\n');
  if (/^\s*\[/.test(text))
    throw new UsageError(`${file} is a JSON list. Put one object on each line, as jq -c '.[]' does.`);
  const read = /^\s*\{/.test(text) ? readJsonRows : readCsvRows;
  const written = withoutColumns(read(file, text), ignoredIn(file, options.ignore ?? []));
  if (written.length === 0) throw new UsageError(`${file} has no rows.`);
  demandKnownColumns(written);

  const times = new TimeReader(options.timeZone, options.dateOrder, timesIn(written));
  const rows = written.map((row) => readRow(row, times, options.environment));
  if (times.hasUsedZone)
    note(`${file}: times with no offset are read in ${options.timeZone}. --time-zone names another zone.`);
  return rows;
}

async function decode(file: string, encoding: string): Promise<string> {
  const bytes = Readable.toWeb(await openInput(file));
  return readAll(bytes.pipeThrough(new TextDecoderStream(encoding, { fatal: true }))).catch((error) => {
    if (!/^ERR_ENCODING/.test(error?.code)) throw error;
    throw new UsageError(
      `${file} is not text in ${encoding}. Save it from Excel as "CSV UTF-8", or give --encoding windows-1252 for its plain "CSV" and --encoding utf-16 for its "Unicode text".`,
    );
  });
}

function ignoredIn(file: string, names: readonly string[]): string[] {
  return names.map((name) =>
    name.trim().startsWith(`${file}:`) ? name.trim().slice(file.length + 1) : name,
  );
}

function withoutColumns(rows: WrittenRow[], names: readonly string[]): WrittenRow[] {
  if (names.length === 0) return rows;
  const ignored = new Set(names.map(bareWord));
  return rows.map((row) => ({
    ...row,
    values: Object.fromEntries(
      Object.entries(row.values).filter(([heading]) => !ignored.has(bareWord(heading))),
    ),
  }));
}

/** A misspelt column must not be passed over, or every endpoint could be moved in without its secret or its filter. */
function demandKnownColumns(rows: readonly WrittenRow[]): void {
  const headings = new Set(rows.flatMap(({ values }) => Object.keys(values)));
  const unknown = [...headings].filter((heading) => !fieldNamed(heading));
  const row = rows.find(({ values }) => unknown.some((heading) => Object.hasOwn(values, heading)));
  if (!row) return;
  const names = unknown.slice(0, 20).map((heading) => `"${heading.slice(0, 40)}"`);
  throw new UsageError(
    printable(
      `${row.file} has columns that Aviso does not know: ${names.join(', ')}. Rename each, or leave it out with --ignore. docs/publish/importing.md lists the columns.`,
    ),
  );
}

function timesIn(rows: readonly WrittenRow[]): string[] {
  return rows.flatMap(({ values }) =>
    Object.entries(values)
      .filter(([heading]) => COLUMNS.key[fieldNamed(heading) ?? ''] === 'time')
      .map(([, value]) => String(value)),
  );
}
