import type { EventType } from '../api/client';
import { say } from '../language/language';

/** Types by their first segment. */
export function familiesOf(types: readonly EventType[]): [family: string, members: EventType[]][] {
  const familyOf = ({ type }: EventType): string => type.replace(/\..*/, '');
  return [...new Set(types.map(familyOf))].map((family) => [
    family,
    types.filter((entry) => familyOf(entry) === family),
  ]);
}

export function describe({ description: en, description_es: es }: EventType): string {
  return say(en ?? es ?? '', es ?? en ?? '');
}
