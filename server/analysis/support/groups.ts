/** Row numbers by group, each group's in their order. It is two columns, since there may be a million groups. */
export class Groups {
  private readonly starts: Int32Array;
  private readonly rows: Int32Array;

  /** A row whose group is negative is left out. */
  constructor(groupOf: Int32Array, count: number) {
    const starts = (this.starts = new Int32Array(count + 2));
    for (let row = 0; row < groupOf.length; row++) if (groupOf[row] >= 0) starts[groupOf[row] + 2]++;
    for (let group = 2; group < starts.length; group++) starts[group] += starts[group - 1];
    this.rows = new Int32Array(starts[count + 1]);
    for (let row = 0; row < groupOf.length; row++) if (groupOf[row] >= 0) this.rows[starts[groupOf[row] + 1]++] = row;
  }

  of(group: number): Int32Array {
    return this.rows.subarray(this.starts[group], this.starts[group + 1]);
  }
}

/** How many of these rows have a value of at most `limit`. Their values ascend. A guess that is a little low saves most of the search. */
export function countUpTo(rows: Int32Array, values: Float64Array, limit: number, guess = 0): number {
  let low = guess > 0 && values[rows[guess - 1]] <= limit ? guess : 0;
  let high = low + 8 < rows.length && values[rows[low + 8]] > limit ? low + 8 : rows.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[rows[middle]] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
