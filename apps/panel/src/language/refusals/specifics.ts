import { dateTime } from '../format';
import { labelOf } from './labels';

const ADDRESS_KINDS: Readonly<Record<string, string>> = {
  loopback: 'la propia máquina',
  private: 'red privada',
  'link-local': 'enlace local',
  'carrier-grade NAT': 'NAT del operador',
  multicast: 'multidifusión',
  reserved: 'reservada',
  unreadable: 'ilegible',
};

const quotedLabel = (field: string): string => `«${labelOf(field)}»`;

/** By a slot's name, how to rewrite a value that would not read as Spanish if it were copied. */
export const SPECIFICS: Readonly<Record<string, (text: string) => string>> = {
  field: quotedLabel,
  fields: (names) => names.split(', ').map(quotedLabel).join(', '),
  // The API counts from 0, and people from 1.
  index: (index) => String(Number(index) + 1),
  time: dateTime,
  interval: (unit) => (unit === 'day' ? 'días' : 'horas'),
  addresses: (list) => list.replace(/(?<=\()[^)]+/g, (kind) => ADDRESS_KINDS[kind] ?? kind),
  paths: (list) => list.replaceAll('" and "', '" y "'),
  kinds: (list) => list.replaceAll(' or ', ' o '),
};
