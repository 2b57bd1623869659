import { isObject, parseJsonOrNothing } from '@aviso/contracts';
import { cutMembers } from '@aviso/raw-json';
import type { WrittenRow } from '../rows';

/**
 * Reads JSON Lines. A number or an object is given as the text that it was written in, as a cell of a table would hold
 * it, because parsing would round a long id or a filter's bound.
 */
export function readJsonRows(file: string, text: string): WrittenRow[] {
  return text.split('\n').flatMap((written, at): WrittenRow[] => {
    const place = { file, line: at + 1 };
    const json = written.trim();
    if (json === '') return [];
    const object = parseJsonOrNothing(json);
    if (!isObject(object)) return [{ ...place, values: {}, fault: 'must be one whole JSON object' }];
    const values = cutMembers(Buffer.from(json)).map(({ name, bytes }) => {
      const value = object[name];
      return [name, typeof value === 'number' || isObject(value) ? bytes.toString() : value];
    });
    return [{ ...place, values: Object.fromEntries(values) }];
  });
}
