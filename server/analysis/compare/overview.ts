import { methodsInFilters } from '../../contract/filters.ts';
import { noticeFields } from '../../contract/notices.ts';
import type { Query } from '../../contract/query.ts';
import type { Overview } from '../../contract/schemas/insights.ts';
import type { Dataset } from '../../model/dataset.ts';
import { describeMethod } from '../filters/filtered-profile.ts';
import { describeMetric } from '../filters/metric.ts';
import { stateTotals } from '../states/totals.ts';
import { compareDatasets } from './comparison.ts';
import { matchPair, resolveShared } from './matching.ts';

/** The later side's states, and the query's methods under their shared keys. */
export function buildChangeOverview(before: Dataset, after: Dataset, query: Query): Overview {
  const comparison = compareDatasets(before, after, query);
  const named = [query.selected, ...methodsInFilters(query)].filter(Boolean).flatMap((text) =>
    resolveShared(matchPair(after, before), text)
      .slice(0, 1)
      .map((fn) => [text, describeMethod(comparison, fn)] as const),
  );
  return {
    ...describeMetric(comparison.metric),
    ...noticeFields(comparison.notices),
    states: stateTotals(after, query),
    timeUnit: after.description.timeUnit,
    methods: Object.fromEntries(named),
  };
}
