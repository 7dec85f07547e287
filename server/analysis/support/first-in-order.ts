/** The first `count` of `items` in the given order, without sorting the rest: tables ask for 100 rows of 150,000. */
export function firstInOrder<Item>(
  items: ArrayLike<Item>,
  count: number,
  compare: (a: Item, b: Item) => number,
): Item[] {
  const kept: Item[] = [];
  let worstKept: Item | undefined;
  for (let index = 0; index < items.length && count > 0; index++) {
    if (worstKept !== undefined && compare(items[index], worstKept) >= 0) continue;
    if (kept.push(items[index]) < 2 * count) continue;
    kept.sort(compare).length = count;
    worstKept = kept[count - 1];
  }
  return kept.sort(compare).slice(0, count);
}

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
