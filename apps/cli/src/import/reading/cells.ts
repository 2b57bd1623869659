import { parseJsonOrNothing } from '@aviso/contracts';
import { OPTION_LIST } from '@aviso/endpoints';
import { CellFault } from '../rows';
import { bareWord, type ColumnType } from './columns';
import type { TimeReader } from './times';

/** What databases write for no value. */
const NO_VALUE = /^(NULL|null|\\N)?$/;

/** What a spreadsheet leaves of a long number, such as `1,23E+15`, and of text that it took for a formula or failed to find. */
const MANGLED = /^\d([.,]\d+)?E\+\d+$|^#(¿?(NAME|NOMBRE)\?|¡?(VALUE|VALOR|REF|NUM|DIV\/0)!|N\/[AD]|#+)$/i;

/** Exports write `="0042"` to keep a spreadsheet from dropping the zeros. */
const TEXT_FORMULA = /^="([^"]*)"$/;

const YES = ['true', 't', '1', 'yes', 'y', 'verdadero', 'si', 's'];
const NO = ['false', 'f', '0', 'no', 'n', 'falso'];
const STATUSES = {
  enabled: ['enabled', 'active', 'activo', 'activa', 'habilitado', ...YES],
  disabled: ['disabled', 'inactive', 'inactivo', 'inactiva', 'deshabilitado', ...NO],
};
const ENVIRONMENT_WORDS = {
  live: ['live', 'production', 'produccion'],
  test: ['test', 'sandbox', 'prueba', 'pruebas'],
};

type CellReader = (text: string, field: string, times: TimeReader) => unknown;

/** These only give a value its JSON type. Aviso checks it against the field's rule. */
const READERS: Record<ColumnType, CellReader> = {
  text: (text) => text,
  exact: readExact,
  word: (text) => text.toLowerCase(),
  boolean: (text) => readChoice({ true: YES, false: NO }, text) === 'true',
  integer: readInteger,
  list: readList,
  integers: (text) => readList(text).map((item) => readInteger(String(item))),
  // An address may have spaces and commas in its name, so Aviso divides these itself.
  addresses: (text) => (/^[[{]/.test(text) ? readList(text) : [text]),
  object: readObject,
  template: (text) => parseJsonOrNothing(text) ?? text,
  status: (text) => readChoice(STATUSES, text),
  environment: (text) => readChoice(ENVIRONMENT_WORDS, text),
  time: (text, _field, times) => times.read(text),
};

export function isBlank(value: unknown): boolean {
  return typeof value === 'string' ? NO_VALUE.test(value.trim()) : value === null || value === undefined;
}

/** @throws CellFault */
export function readCell(type: ColumnType, field: string, value: unknown, times: TimeReader): unknown {
  if (isBlank(value)) return null;
  return Array.isArray(value) ? value : READERS[type](String(value).trim(), field, times);
}

function readExact(text: string): string {
  if (!MANGLED.test(text)) return TEXT_FORMULA.exec(text)?.[1] ?? text;
  throw new CellFault(
    'has been spoilt by a spreadsheet, which took it for a number or a formula. Export it again, and open that column as text',
  );
}

function readChoice(choices: Record<string, readonly string[]>, text: string): string {
  const choice = Object.keys(choices).find((name) => choices[name]?.includes(bareWord(text)));
  if (choice) return choice;
  throw new CellFault(`must be ${Object.keys(choices).join(' or ')}`);
}

/** `1.000` is refused, because it is one in some countries and a thousand in others. */
function readInteger(text: string): number {
  const [, digits] = /^(\d{1,15})(?:[.,]00?)?$/.exec(text) ?? [];
  if (digits) return Number(digits);
  throw new CellFault('must be a whole number, with no separator of thousands');
}

/** Reads `a, b`, `a; b`, `a b`, JSON's `["a", "b"]` and PostgreSQL's `{a,b}`. */
function readList(text: string): unknown[] {
  const json = parseJsonOrNothing(text);
  if (Array.isArray(json)) return json;
  return text.replace(/^\{([^"]*)\}$/, '$1').match(/[^\s,;|]+/g) ?? [];
}

function readObject(text: string, field: string): unknown {
  const value = parseJsonOrNothing(text);
  if (value === undefined) throw new CellFault('must be JSON, with its names and texts in double quotes');
  // Aviso gets the parsed value, so what parsing would change has to be refused here.
  const fault = OPTION_LIST.find(({ name }) => name === field)?.rule.source?.(text);
  if (fault) throw new CellFault(fault);
  return value;
}
