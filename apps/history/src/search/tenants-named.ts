import { foldText, nameMatcher } from '@aviso/contracts';

const NOT_LETTER_OR_DIGIT = /[^\p{L}\p{N}]/gu;

const bare = (text: string): string => foldText(text).replace(NOT_LETTER_OR_DIGIT, '');

/**
 * The ids of the tenants whose id and name hold every word of `text`. Those whose id or name is the whole text come
 * first, then those where it starts so, and then the rest.
 */
export function tenantsNamed(names: ReadonlyMap<string, string | null>, text: string): string[] {
  const wanted = bare(text);
  // A text with no word in it would match every tenant.
  if (wanted === '') return names.has(text) ? [text] : [];
  const matches = nameMatcher(text);
  const found: { id: string; distance: number }[] = [];
  for (const [id, name] of names) {
    if (!matches(`${id} ${name ?? ''}`)) continue;
    const own = [bare(id), bare(name ?? '')];
    const distance = own.includes(wanted) ? 0 : own.some((each) => each.startsWith(wanted)) ? 1 : 2;
    found.push({ id, distance });
  }
  return found
    .sort((one, other) => one.distance - other.distance || (one.id < other.id ? -1 : 1))
    .map(({ id }) => id);
}
