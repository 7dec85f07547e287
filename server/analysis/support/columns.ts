/** As `map`, which on a typed array is several times slower than a loop. */
export function makeColumn(length: number, valueAt: (row: number) => number): Int32Array<ArrayBuffer> {
  const column = new Int32Array(length);
  for (let row = 0; row < length; row++) column[row] = valueAt(row);
  return column;
}

/** The rows that pass a test. */
export function rowsWhere(length: number, passes: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++) if (passes(row)) rows[count++] = row;
  return rows.subarray(0, count);
}

/** The rows in the order of their values, and equal ones in their own. It is quickest where they nearly are so already. */
export function orderOf(values: Float64Array): Int32Array {
  const { length } = values;
  const [order, aside] = [makeColumn(length, (row) => row), new Int32Array(length)];
  for (let width = 1; width < length; width *= 2) {
    for (let start = 0; start + width < length; start += 2 * width) {
      const middle = start + width;
      if (values[order[middle - 1]] <= values[order[middle]]) continue;
      // Only the stretch in which the two halves overlap has to move.
      const end = Math.min(middle + width, length);
      let first = middle - 1;
      while (first > start && values[order[first - 1]] > values[order[middle]]) first--;
      for (let at = first; at < middle; at++) aside[at] = order[at];
      for (let left = first, right = middle, at = first; left < middle; at++)
        order[at] = right === end || values[aside[left]] <= values[order[right]] ? aside[left++] : order[right++];
    }
  }
  return order;
}
