import type { Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { durationOf } from '../threads/duration.ts';

/** Less than this share of a column is a rounding error, and must not make a row appear there. */
const leastShare = 1e-6;

/** The query's range, or else the recording, in equal parts of about a pixel. */
export class Columns {
  readonly startMs: number;
  readonly endMs: number;
  readonly columnMs: number;
  /** What comes after the recording's end counts for its last column, as in the strip. */
  private readonly lastMs: number;

  constructor(
    dataset: Dataset,
    { range }: Query,
    readonly count: number,
  ) {
    const durationMs = durationOf(dataset);
    const [startMs, endMs] = range ?? [0, durationMs || 1];
    this.startMs = startMs;
    this.endMs = startMs < durationMs ? Math.min(endMs, durationMs) : endMs;
    this.lastMs = range?.[1] ?? Infinity;
    this.columnMs = (this.endMs - startMs) / count;
  }

  get extent(): { startMs: number; endMs: number; columns: number } {
    return { startMs: this.startMs, endMs: this.endMs, columns: this.count };
  }

  /** A quick test, which spares most rows the filters once the chart is zoomed. */
  misses(startMs: number, lengthMs: number): boolean {
    return startMs > this.lastMs || startMs + lengthMs < this.startMs;
  }

  /** Shares an amount among the columns that a stretch of time touches. `key` is handed on, to spare a closure a row. */
  spread(
    startMs: number,
    lengthMs: number,
    amount: number,
    key: number,
    take: (key: number, column: number, part: number) => void,
  ): void {
    const { count, columnMs } = this;
    const from = Math.max(0, (startMs - this.startMs) / columnMs);
    const to = Math.min(count, (startMs + lengthMs - this.startMs) / columnMs);
    const first = Math.min(count - 1, Math.floor(from + leastShare));
    const last = Math.ceil(to - leastShare) - 1;
    if (last <= first) return take(key, first, amount);
    const perColumn = amount / (to - from);
    take(key, first, perColumn * (first + 1 - from));
    for (let column = first + 1; column < last; column++) take(key, column, perColumn);
    take(key, last, perColumn * (to - last));
  }
}
