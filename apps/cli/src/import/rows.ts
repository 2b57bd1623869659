import type { FieldFault } from '@aviso/contracts';

export const ROW_KINDS = ['tenant', 'key', 'endpoint'] as const;
export type RowKind = (typeof ROW_KINDS)[number];

/** Where a row starts. */
export interface RowPlace {
  readonly file: string;
  readonly line: number;
}

/** A row as its file has it. In a CSV file every value is text. */
export interface WrittenRow extends RowPlace {
  /** By the names that the file gives its columns. */
  readonly values: Readonly<Record<string, unknown>>;
  /** What keeps the whole row from being read. */
  readonly fault?: string;
}

/** A row as the API takes it. */
export interface ImportRow extends RowPlace {
  /** A row that has no kind could not be read at all. */
  readonly kind?: RowKind;
  /** Those that could be read. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** The file's own name for each field. */
  readonly headings: Readonly<Record<string, string>>;
  /** A fault of the whole row has the field `row`. No message quotes a value, since that could be a secret. */
  readonly faults: FieldFault[];
}

/** Thrown by what reads one value. The message reads on from the column's name. */
export class CellFault extends Error {}
