import type { EventType } from '../api/client';
import { say } from '../language/language';

export interface TypeGroup {
  /** The pattern that takes all of its members. It is null for the types with no dot, which no `x.*` takes. */
  readonly wildcard: string | null;
  readonly members: EventType[];
}

/** Types by their first segment, and last those that have only one. */
export function groupsOf(types: readonly EventType[]): TypeGroup[] {
  const wildcardOf = ({ type }: EventType): string | null =>
    type.includes('.') ? type.replace(/\..*/, '.*') : null;
  return [...new Set(types.map(wildcardOf))]
    .sort((one, other) => Number(one === null) - Number(other === null))
    .map((wildcard) => ({ wildcard, members: types.filter((entry) => wildcardOf(entry) === wildcard) }));
}

/** The description in the reader's language, or in the other one if that is missing or blank. */
export function describe({ description, description_es }: EventType): string {
  const [en, es] = [description?.trim() ?? '', description_es?.trim() ?? ''];
  return say(en || es, es || en);
}

/** The types that have every word of the search in their name or in either description, whatever its case and accents. */
export function searchTypes(types: readonly EventType[], search: string): EventType[] {
  const words = fold(search).split(/\s+/);
  return types.filter(({ type, description, description_es }) => {
    // The wildcard is there so that a pattern pasted from an endpoint finds its family.
    const text = fold([type, type.replace(/\..*/, '.*'), description, description_es].join(' '));
    return words.every((word) => text.includes(word));
  });
}

function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{Mark}/gu, '')
    .toLowerCase();
}
