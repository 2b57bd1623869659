const WORD_BITS = 32;

/** A set of entries' indexes, a bit for each. A `Set` holds at most 2 ** 24 values, which a log can pass. */
export class IndexSet {
  private readonly words = new Map<number, number>();

  has(index: number): boolean {
    return ((this.words.get(wordOf(index)) ?? 0) & bitOf(index)) !== 0;
  }

  add(index: number): void {
    this.words.set(wordOf(index), (this.words.get(wordOf(index)) ?? 0) | bitOf(index));
  }
}

const wordOf = (index: number): number => Math.floor(index / WORD_BITS);
const bitOf = (index: number): number => 1 << (index % WORD_BITS);
