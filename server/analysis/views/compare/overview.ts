import { methodsInFilters } from '../../../contract/filters.ts';
import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Overview } from '../../../contract/schemas/insights.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { describeMethod } from '../../select/filters/filtered-profile.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { compareMemory } from '../overview/memory.ts';
import { compareDatasets } from './comparison.ts';
import { queryForSide, resolveShared, threadsForSide } from './matching.ts';
import { findSharedSelection } from './selection.ts';

/** The later side's states, and the query's methods under their shared keys. */
export function buildChangeOverview(before: Dataset, after: Dataset, query: Query): Overview {
  const comparison = compareDatasets(before, after, query);
  const { matching } = comparison;
  const named = methodsInFilters(query).flatMap((text) =>
    resolveShared(matching, text)
      .slice(0, 1)
      .map((fn) => [text, describeMethod(comparison, fn)] as const),
  );
  const selected = findSharedSelection(matching, comparison, query)?.method;
  return {
    ...describeMetric(comparison.metric),
    ...noticeFields(comparison.notices),
    states: stateTotals(matching.datasets[0], queryForSide(matching, 0, query)),
    timeUnit: after.description.timeUnit,
    methods: Object.fromEntries(selected ? [...named, [query.selected, selected]] : named),
    memoryChange: compareMemory(before, after),
    baseThreads: threadsForSide(matching, 1, query.thread),
  };
}
