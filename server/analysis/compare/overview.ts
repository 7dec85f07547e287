import type { Query } from '../../contract/query.ts';
import type { Overview } from '../../contract/schemas/insights.ts';
import type { Profile } from '../../profile/profile.ts';
import { stateTotals } from '../overview.ts';
import { describeMethod } from '../view.ts';
import { comparisonOf } from './comparison.ts';
import { matchingOf, resolveShared } from './matching.ts';

/** The later side's states, and the query's methods under their shared keys. */
export function changeOverviewOf(before: Profile, after: Profile, query: Query): Overview {
  const comparison = comparisonOf(before, after, query);
  const named = [query.focus, query.selected, ...query.hide].filter(Boolean).flatMap((text) =>
    resolveShared(matchingOf(after, before), text)
      .slice(0, 1)
      .map((fn) => [text, describeMethod(comparison, fn)] as const),
  );
  return {
    metric: comparison.after.view.metric,
    states: stateTotals(after, query),
    timeUnit: after.description.timeUnit,
    methods: Object.fromEntries(named),
  };
}
