import type { Environment, FieldFault } from '@aviso/contracts';
import { CellFault, type ImportRow, type RowKind, type WrittenRow } from '../rows';
import { isBlank, readCell } from './cells';
import { bareWord, COLUMNS, fieldNamed } from './columns';
import type { TimeReader } from './times';

const KIND_WORDS = new Map<string, RowKind>([
  ['tenant', 'tenant'],
  ['cliente', 'tenant'],
  ['key', 'key'],
  ['clave', 'key'],
  ['endpoint', 'endpoint'],
  ['webhook', 'endpoint'],
]);

/** Turns a row's cells into the fields of a request. `environment` is for a tenant's key or endpoint that names none. */
export function readRow(written: WrittenRow, times: TimeReader, environment?: Environment): ImportRow {
  const { file, line } = written;
  const cells = new Map(
    Object.entries(written.values).map(([heading, value]) => [fieldNamed(heading), { heading, value }]),
  );
  const unread = (field: string, message: string): ImportRow => ({
    file,
    line,
    fields: {},
    headings: {},
    faults: [{ field, message }],
  });
  if (written.fault) return unread('row', written.fault);
  const kind = cells.has('kind')
    ? KIND_WORDS.get(bareWord(String(cells.get('kind')?.value)))
    : kindByColumns(cells);
  if (!kind) return unread('kind', 'must say whether the row is a tenant, a key or an endpoint');

  const fields: Record<string, unknown> = {};
  const headings: Record<string, string> = {};
  const faults: FieldFault[] = [];
  for (const [name = '', { heading, value }] of cells) {
    // A tenant's id is called tenant_id elsewhere, but id is natural in a table of tenants.
    const isTenantsId = kind === 'tenant' && name === 'id' && isBlank(cells.get('tenant_id')?.value);
    const field = isTenantsId ? 'tenant_id' : name;
    if (field === 'kind') continue;
    if (field === 'tenant_id' && isBlank(value)) {
      headings[field] ??= heading;
      continue;
    }
    headings[field] = heading;
    try {
      const type = COLUMNS[kind][field];
      if (type) fields[field] = readCell(type, field, value, times);
      else if (!isBlank(value))
        throw new CellFault(misplaced(kind, field, cells.has('kind') ? undefined : `${file}:${heading}`));
    } catch (error) {
      if (!(error instanceof CellFault)) throw error;
      faults.push({ field, message: error.message });
    }
  }
  if (kind !== 'tenant' && fields.tenant_id) fields.environment ??= environment;
  return { file, line, kind, fields, headings, faults };
}

/** `spareColumn` is the column as `--ignore` takes it, unless rows of another kind need it. */
function misplaced(kind: RowKind, field: string, spareColumn?: string): string {
  // Without their status, the keys that the old system has revoked would work again.
  const first = field === 'status' ? 'Remove the rows that are not active. Then empty' : 'Empty';
  return `is not a field of ${kind}s. ${first} it${spareColumn ? `, or give --ignore "${spareColumn}"` : ''}`;
}

function kindByColumns(cells: ReadonlyMap<unknown, unknown>): RowKind | undefined {
  const hasAny = (fields: string[]): boolean => fields.some((field) => cells.has(field));
  const isKey = hasAny(['key', 'key_sha256', 'scopes']);
  const isEndpoint = hasAny(['url', 'secret', 'events']);
  if (isKey) return isEndpoint ? undefined : 'key';
  return isEndpoint ? 'endpoint' : 'tenant';
}
