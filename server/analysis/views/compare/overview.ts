import { methodsInFilters } from '../../../contract/filters.ts';
import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Overview } from '../../../contract/schemas/insights.ts';
import { describeMethod } from '../../select/filters/filtered-profile.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { compareMemory } from '../overview/memory.ts';
import { compareRuns } from './comparison.ts';
import { resolveShared, threadsForSide } from './matching.ts';
import type { Runs } from './runs.ts';
import { findSharedSelection } from './selection.ts';

/** The later side's states, and the query's methods under their shared keys. */
export function buildChangeOverview(runs: Runs, query: Query): Overview {
  const comparison = compareRuns(runs, query);
  const [[before], [after]] = [runs.before, runs.after];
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
    states: stateTotals(matching.datasets[0], comparison.runs[0].query),
    timeUnit: after.description.timeUnit,
    methods: Object.fromEntries(selected ? [...named, [query.selected, selected]] : named),
    memoryChange: compareMemory(before, after),
    baseThreads: threadsForSide(matching, comparison.runs.length - 1, query.thread),
    inferred: (after.withoutClocks && !matching.datasets[0].withoutClocks) || undefined,
  };
}
