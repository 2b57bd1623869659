/** As `lists.flat()`, which V8 runs several times more slowly. This is for code that runs for every event. */
export function flatten<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const items: Item[] = [];
  for (const list of lists) for (const item of list) items.push(item);
  return items;
}
