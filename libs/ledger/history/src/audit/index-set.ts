/** A set of a log's indexes that takes one bit for each, so that a log of a hundred million leaves needs 12 MB. */
export class IndexSet {
  private readonly bytes: Uint8Array;

  constructor(size: number) {
    this.bytes = new Uint8Array(Math.ceil(size / 8));
  }

  /** An index past the size is ignored. */
  add(index: number): void {
    const at = Math.floor(index / 8);
    this.bytes[at] = (this.bytes[at] ?? 0) | (1 << (index % 8));
  }

  has(index: number): boolean {
    return ((this.bytes[Math.floor(index / 8)] ?? 0) & (1 << (index % 8))) !== 0;
  }
}
