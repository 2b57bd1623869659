import type { ExportedDelivery } from '@aviso/ledger-history';
import { stringify } from 'csv-stringify/sync';
import type { ListSeparator } from './export.query';

/** A way to write deliveries as a file. A whole file is empty or ends with a line end. */
export interface ExportFormat {
  readonly mediaType: string;
  readonly extension: string;
  readonly head: string;
  /** Every row starts with a character that opens a string or an object, and so leaves a cut file unreadable. */
  write(rows: readonly ExportedDelivery[]): string;
}

/** A reader that does not know the byte order mark takes it into the first name, so no id comes first. */
const COLUMNS: readonly (keyof ExportedDelivery)[] = [
  'created_at',
  'delivery_id',
  'event_id',
  'subject',
  'type',
  'endpoint_id',
  'url',
  'status',
  'reason',
  'attempt_count',
  'status_code',
  'error',
  'last_attempt_at',
  'delivered_at',
  'origin_tenant_id',
];

/** Without it, Excel reads the file in the machine's legacy code page, and shows "Muñoz" as "MuÃ±oz". */
const BYTE_ORDER_MARK = '\uFEFF';

/**
 * The places where a spreadsheet could take text for the start of a formula. They are not only at the start of a value:
 * one that expects the other separator ignores the quotes, and starts a cell at any separator or line end in the text.
 */
const FORMULA_START = /(?<=^|[,;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

/** Excel keeps 15 digits of a number and drops its leading zeros, and it takes 12-10 for a date. */
const NUMBER_OR_DATE = /^(?=.*\d)[\d\s.,:/%()$€+\-E]+$/i;

export const JSON_LINES: ExportFormat = {
  mediaType: 'application/jsonl',
  extension: 'jsonl',
  head: '',
  write: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
};

/** RFC 4180. An apostrophe marks text that a spreadsheet must leave as it is. */
export function csvFormat(excel?: ListSeparator): ExportFormat {
  const delimiter = excel === 'semicolon' ? ';' : ',';
  const asText = (text: string): string =>
    (excel && NUMBER_OR_DATE.test(text) ? `'${text}` : text).replace(FORMULA_START, "'");
  return {
    mediaType: 'text/csv; charset=utf-8',
    extension: 'csv',
    head: `${BYTE_ORDER_MARK}${COLUMNS.join(delimiter)}\r\n`,
    write: (rows) =>
      stringify(
        rows.map((row) =>
          COLUMNS.map((column) => {
            const value = row[column];
            if (value instanceof Date) return value.toISOString();
            return typeof value === 'string' ? asText(value) : value;
          }),
        ),
        { delimiter, record_delimiter: '\r\n', quoted_string: true },
      ),
  };
}
