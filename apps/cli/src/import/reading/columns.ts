import type { Schemas } from '@aviso/client';
import { OPTION_LIST } from '@aviso/endpoints';
import type { RowKind } from '../rows';

/** How a column's text is read. An `exact` one is an id or a secret, which is worthless once a spreadsheet has changed it. */
export type ColumnType =
  | 'text'
  | 'exact'
  | 'word'
  | 'boolean'
  | 'integer'
  | 'list'
  | 'integers'
  | 'addresses'
  | 'object'
  | 'template'
  | 'status'
  | 'environment'
  | 'time';

const TENANT_COLUMNS: Record<keyof Schemas['ImportedTenant'], ColumnType> = {
  tenant_id: 'exact',
  name: 'text',
  default_profile: 'text',
  retention_days: 'integer',
  archive_years: 'integer',
  legal_hold: 'boolean',
  contacts: 'addresses',
  locale: 'text',
  time_zone: 'text',
  partner_id: 'exact',
};

const KEY_COLUMNS: Record<keyof Schemas['ImportedKey'], ColumnType> = {
  tenant_id: 'exact',
  environment: 'environment',
  id: 'exact',
  key: 'exact',
  key_sha256: 'exact',
  name: 'text',
  scopes: 'list',
  created_at: 'time',
  expires_at: 'time',
};

const OPTION_TYPES = { boolean: 'boolean', integer: 'integer', object: 'object', json: 'template' } as const;

const ENDPOINT_COLUMNS: Record<string, ColumnType> = {
  tenant_id: 'exact',
  environment: 'environment',
  id: 'exact',
  url: 'text',
  secret: 'exact',
  profile: 'text',
  status: 'status',
  created_at: 'time',
  ...Object.fromEntries(
    OPTION_LIST.map(({ name, type, isList, schema = {} }): [string, ColumnType] => {
      if (isList) return [name, type === 'integer' ? 'integers' : 'list'];
      if (type === 'string') return [name, 'enum' in schema ? 'word' : 'text'];
      return [name, OPTION_TYPES[type]];
    }),
  ),
};

export const COLUMNS: Record<RowKind, Record<string, ColumnType>> = {
  tenant: TENANT_COLUMNS,
  key: KEY_COLUMNS,
  endpoint: ENDPOINT_COLUMNS,
};

const OTHER_NAMES = {
  kind: ['clase'],
  tenant_id: ['tenant', 'cliente', 'id cliente'],
  partner_id: ['partner', 'socio'],
  name: ['nombre', 'razón social'],
  contacts: ['contactos'],
  locale: ['idioma'],
  time_zone: ['zona horaria'],
  environment: ['entorno', 'ambiente'],
  key: ['clave'],
  scopes: ['permisos'],
  secret: ['secreto'],
  profile: ['perfil'],
  status: ['estado'],
  events: ['eventos'],
  description: ['descripción'],
  created_at: ['creado', 'fecha de creación'],
};

/** Leaves out what people vary when they type a name: case, accents, spaces and punctuation. */
export function bareWord(text: string): string {
  return text
    .normalize('NFD')
    .toLowerCase()
    .replace(/[\p{M}\p{P}\s]/gu, '');
}

const FIELDS = new Map<string, string>([
  ...Object.values(COLUMNS)
    .flatMap(Object.keys)
    .map((field): [string, string] => [bareWord(field), field]),
  ...Object.entries(OTHER_NAMES).flatMap(([field, names]) =>
    [field, ...names].map((name): [string, string] => [bareWord(name), field]),
  ),
]);

/** The field that a column's name stands for, in a row of any kind. */
export function fieldNamed(heading: string): string | undefined {
  return FIELDS.get(bareWord(heading));
}
