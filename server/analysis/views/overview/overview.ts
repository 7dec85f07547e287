import { methodsInFilters } from '../../../contract/filters.ts';
import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { Overview } from '../../../contract/schemas/insights.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { buildFilteredProfile, describeMethod, filterProfile } from '../../select/filters/filtered-profile.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { describeSelected } from '../../select/methods/groups.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { rankByUserCode } from '../tables/by-user-code.ts';

/** What the toolbar and the chips show. */
export function buildOverview(dataset: Dataset, query: Query): Overview {
  const profile = filterProfile(dataset, query);
  const named = methodsInFilters(query).flatMap((text) =>
    profile.methods
      .resolve(text)
      .slice(0, 1)
      .map((fn) => [text, describeMethod(profile, fn)] as const),
  );
  const selected = describeSelected(profile, query);
  const states = stateTotals(dataset, query);
  const leavesOutUnknown = profile.metric.hasStates && query.state === 'running' && states.unknown > 0;
  return {
    ...describeMetric(profile.metric),
    ...noticeFields(profile.notices),
    states,
    unknown: leavesOutUnknown
      ? rankByUserCode(buildFilteredProfile(dataset, { ...query, state: 'unknown' }), 3)
      : undefined,
    timeUnit: dataset.description.timeUnit,
    methods: Object.fromEntries(selected ? [...named, [query.selected, selected]] : named),
  };
}
