import { LIMITS } from '@aviso/contracts';
import type { Api, Query } from '../client/api';
import type { ClientOptions } from '../client/connection';
import { type Cell, note, sayJson, sayTable } from '../client/terminal';

export interface Listing<Item> {
  readonly path: string;
  readonly query?: Query;
  readonly limit?: number;
  readonly columns: Record<string, (item: Item) => Cell>;
}

/** Prints a list, reading as many of its pages as that takes. */
export async function list<Item>(
  api: Api,
  { json }: ClientOptions,
  { path, query, limit = Infinity, columns }: Listing<Item>,
): Promise<void> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await api.json<{ data: Item[]; next_cursor: string | null }>('GET', path, {
      query: { ...query, cursor, limit: Math.min(limit - items.length, LIMITS.pageSize) },
    });
    items.push(...page.data);
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined && items.length < limit);

  if (json) sayJson(items);
  else if (items.length === 0) note('There are none.');
  else
    sayTable([
      Object.keys(columns),
      ...items.map((item) => Object.values(columns).map((cellOf) => cellOf(item))),
    ]);
  if (cursor !== undefined) note(`These are the first ${items.length}. A higher --limit shows more.`);
}
