import { LIMITS } from '@aviso/contracts';
import { type Cell, note, sayJson, sayTable } from '../process/terminal';
import type { ClientOptions } from './connection';

export interface Listing<Item> {
  /** The most items to print. */
  readonly limit?: number;
  /** What to say in place of an empty list. */
  readonly whenEmpty?: string;
  readonly columns: Record<string, (item: Item) => Cell>;
  /** These follow the others, and each is left out unless some item has a value for it. */
  readonly rareColumns?: Record<string, (item: Item) => Cell>;
}

type Pages<Item> = AsyncIterable<{ readonly data: Item[]; readonly next_cursor: string | null }>;

/** Prints a list, reading as many of its pages as that takes. `readPages` is told what size of page to ask for. */
export async function printList<Item>(
  readPages: (pageSize: number) => Pages<Item>,
  { json }: ClientOptions,
  { limit = Infinity, whenEmpty = 'There are none.', columns, rareColumns = {} }: Listing<Item>,
): Promise<void> {
  const items: Item[] = [];
  let hasMore = false;
  for await (const page of readPages(Math.min(limit, LIMITS.pageSize))) {
    const wanted = page.data.slice(0, limit - items.length);
    items.push(...wanted);
    hasMore = page.next_cursor !== null || wanted.length < page.data.length;
    if (items.length === limit) break;
  }

  const filled = Object.entries(rareColumns).filter(([, cellOf]) => items.some(cellOf));
  const shown = { ...columns, ...Object.fromEntries(filled) };
  if (json) sayJson(items);
  else if (items.length === 0) note(whenEmpty);
  else
    sayTable([
      Object.keys(shown),
      ...items.map((item) => Object.values(shown).map((cellOf) => cellOf(item))),
    ]);
  if (hasMore) note(`These are the first ${items.length}. A higher --limit shows more.`);
}
