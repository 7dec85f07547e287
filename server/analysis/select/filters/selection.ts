import type { Notice } from '../../../contract/notices.ts';
import type { Interval } from '../../../contract/query-fields.ts';
import type { Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Dataset, Samples } from '../../../model/dataset.ts';
import { chooseMetric, missingMetricNotices } from './metric.ts';
import type { RowTest } from './samples/restriction.ts';
import { sampleTransforms } from './transforms.ts';

/** Both lists are ascending, and so is the result. */
const intersect = (some: Interval[], others: Interval[]): Interval[] =>
  some.flatMap(([from, to]) =>
    others
      .map(([start, end]): Interval => [Math.max(start, from), Math.min(end, to)])
      .filter(([start, end]) => start < end),
  );

/** The rows of one metric that a query's sample filters choose. */
export class Selection {
  readonly metric: MetricInfo;
  readonly samples: Samples;
  /** Whether a row's weight is a duration, so that it can lie partly in a range. */
  readonly hasDurations: boolean;
  /** Filters that could not be applied. */
  readonly notices: Notice[];
  private readonly tests: RowTest[] = [];
  private readonly windows?: Interval[];

  constructor(dataset: Dataset, query: Query) {
    const metric = chooseMetric(dataset, query);
    this.metric = metric.info;
    const { asyncNode } = metric.rows;
    this.samples = asyncNode && !query.showPlumbing ? { ...metric.rows, node: asyncNode } : metric.rows;
    this.hasDurations = metric.info.unit === 'milliseconds';
    this.notices = missingMetricNotices(dataset, metric);
    for (const transform of sampleTransforms) {
      const { test, windows, notices = [] } = transform(dataset, metric, query);
      if (test) this.tests.push(test);
      if (windows) this.windows = this.windows ? intersect(this.windows, windows) : windows;
      this.notices.push(...notices);
    }
  }

  restrict(test: RowTest): void {
    this.tests.push(test);
  }

  /** How much of a row counts, from 0 to 1. */
  shareOf(row: number): number {
    const { samples, tests, windows } = this;
    for (let index = 0; index < tests.length; index++) if (!tests[index].isKept[tests[index].column[row]]) return 0;
    if (!windows || !samples.startMs) return 1;

    const start = samples.startMs[row];
    const length = this.hasDurations ? samples.weight[row] : 0;
    let inside = 0;
    for (let index = 0; index < windows.length && windows[index][0] <= start + length; index++) {
      const from = windows[index][0];
      const to = windows[index][1];
      if (from <= start && start + length < to) return 1;
      inside += Math.max(0, Math.min(to, start + length) - Math.max(from, start));
    }
    return length > 0 ? inside / length : 0;
  }
}
