import type { Notice } from '../../../../contract/notices.ts';
import type { Interval } from '../../../../contract/query-fields.ts';
import type { Query } from '../../../../contract/query.ts';
import type { Dataset, Metric } from '../../../../model/dataset.ts';

/** A row counts if `isKept[column[row]]` is 1. */
export interface RowTest {
  column: Int32Array | Uint8Array;
  isKept: Uint8Array;
}

/** What one sample filter asks of a metric's rows. It is data, so that one loop can apply all filters. */
export interface Restriction {
  test?: RowTest;
  /** Only what lies in these counts. They are ascending and do not overlap. */
  windows?: Interval[];
  notices?: Notice[];
}

export type SampleTransform = (dataset: Dataset, metric: Metric, query: Query) => Restriction;
