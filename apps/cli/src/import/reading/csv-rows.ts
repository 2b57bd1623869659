import { CsvError, type Info, parse } from 'csv-parse/sync';
import { UsageError } from '../../process/failure';
import type { WrittenRow } from '../rows';
import { bareWord, fieldNamed } from './columns';

/** No column's name holds one of these, so the first of them in the header is the file's delimiter. */
const DELIMITER = /[,;\t|]/;

/** How far down the header may be, below a title, a comment or Excel's `sep=;`. */
const LATEST_HEADER_LINE = 20;

/** Reads a table whose lines all end with a line feed. */
export function readCsvRows(file: string, text: string): WrittenRow[] {
  const lines = text.split('\n');
  const linesAbove = lines.slice(0, LATEST_HEADER_LINE).findIndex(isHeader);
  if (linesAbove < 0)
    throw new UsageError(
      `${file} must start with the names of its columns, such as tenant_id;id;url;secret, or hold a JSON object on each line.`,
    );
  const [header, ...records] = parseRecords(file, lines.slice(linesAbove), linesAbove);
  const headings = header?.cells ?? [];
  const repeated = headings.find(
    (heading, at) => heading && headings.findIndex((other) => isSameColumn(other, heading)) < at,
  );
  if (repeated) throw new UsageError(`${file}:${linesAbove + 1}: the column "${repeated}" is there twice.`);

  return records
    .filter(({ cells }) => cells.some(Boolean))
    .map(({ line, cells }) => ({
      file,
      line,
      values: Object.fromEntries(headings.flatMap((heading, at) => (heading ? [[heading, cells[at]]] : []))),
      fault: shapeFault(headings, cells),
    }));
}

/** A title may be a column's name by chance, but not two of them. */
function isHeader(line: string): boolean {
  return line.split(DELIMITER).filter(fieldNamed).length >= 2;
}

function isSameColumn(one: string, other: string): boolean {
  return (fieldNamed(one) ?? bareWord(one)) === (fieldNamed(other) ?? bareWord(other));
}

function parseRecords(
  file: string,
  lines: string[],
  linesAbove: number,
): { line: number; cells: string[] }[] {
  const records: { line: number; cells: string[] }[] = [];
  let line = linesAbove + 1;
  try {
    parse(lines.join('\n'), {
      delimiter: DELIMITER.exec(lines[0] ?? '')?.[0],
      record_delimiter: '\n',
      relax_column_count: true,
      trim: true,
      on_record(cells: string[], info: Info) {
        records.push({ line, cells: cells.map((cell) => cell.trim()) });
        line = linesAbove + info.lines + 1;
        return null;
      },
    });
    return records;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The library's own message would quote the cell, which may be a secret.
    throw new UsageError(
      `${file}:${line}: a double quote is out of place. Put a cell that holds one in double quotes, and write that one twice.`,
    );
  }
}

/** A row with a cell too many or too few would have its values under the wrong names, and a secret perhaps as an id. */
function shapeFault(headings: readonly string[], cells: readonly string[]): string | undefined {
  const stray = cells.findIndex((cell, at) => cell && !headings[at]);
  if (stray >= 0)
    return `has a value in column ${stray + 1}, which has no name. A cell that holds the delimiter must be in double quotes`;
  const named = headings.findLastIndex(Boolean) + 1;
  return cells.length < named ? `has ${cells.length} cells, where the header has ${named}` : undefined;
}
