export const sumOf = <Item>(items: readonly Item[], valueOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + valueOf(item), 0);

export function sumColumn(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

/** The index of the largest value among those that `isAllowed` accepts, or -1 when none is above 0. */
export function largestAt(values: ArrayLike<number>, isAllowed: (index: number) => boolean = () => true): number {
  let best = -1;
  for (let index = 0; index < values.length; index++)
    if (values[index] > (best < 0 ? 0 : values[best]) && isAllowed(index)) best = index;
  return best;
}

/** A column to add into. It is filled although it is zero, since memory that is first read and then written faults twice. */
export const newSums = (length: number): Float64Array => new Float64Array(length).fill(0);
