const MARKS_AND_INVISIBLES = /[\p{M}\p{Cf}]/gu;
const PUNCTUATION = /\p{P}/gu;
const LETTERS_WITHOUT_DECOMPOSITION: Record<string, string> = {
  æ: 'ae',
  đ: 'd',
  ł: 'l',
  ø: 'o',
  œ: 'oe',
  ς: 'σ',
};
const ROWS_PER_READ = 2_000;

/**
 * The text in lower case and without accents. PostgreSQL cannot be left to do this: what its `lower` knows depends on the
 * database's locale, and `unaccent` is an extension.
 */
export function foldText(text: string): string {
  return (
    text
      .normalize('NFKD')
      .replace(MARKS_AND_INVISIBLES, '')
      // The way through upper case turns ß into ss.
      .toUpperCase()
      .toLowerCase()
      .replace(/[æđłøœς]/g, (letter) => LETTERS_WITHOUT_DECOMPOSITION[letter] ?? letter)
  );
}

/** Tells whether a name holds every word of `search`, whatever their order, case, accents and punctuation. */
export function nameMatcher(search: string): (name: string) => boolean {
  const words = foldText(search)
    .split(/\s+/)
    .map((word) => ({ word, bare: word.replace(PUNCTUATION, '') }));
  return (name) => {
    const folded = foldText(name);
    const bareName = folded.replace(PUNCTUATION, '');
    return words.every(({ word, bare }) => (bare ? bareName.includes(bare) : folded.includes(word)));
  };
}

/** Reads a list in steps, each after the last row of the one before, until it has found `count` rows that match. */
export async function findMatching<Row>(
  readAfter: (last: Row | undefined, limit: number) => Promise<Row[]>,
  matches: (row: Row) => boolean,
  count: number,
): Promise<Row[]> {
  const found: Row[] = [];
  let rows: Row[] = [];
  do {
    rows = await readAfter(rows.at(-1), ROWS_PER_READ);
    found.push(...rows.filter(matches));
  } while (found.length < count && rows.length === ROWS_PER_READ);
  return found.slice(0, count);
}
