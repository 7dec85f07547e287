import { methodsInFilters } from '../../contract/filters.ts';
import { noticeFields } from '../../contract/notices.ts';
import type { Query } from '../../contract/query.ts';
import type { States } from '../../contract/schemas/basics.ts';
import type { Overview } from '../../contract/schemas/insights.ts';
import type { Dataset } from '../../model/dataset.ts';
import { describeMethod, filterProfile } from '../filters/filtered-profile.ts';
import { describeMetric } from '../filters/metric.ts';
import { sumOf } from '../support/sums.ts';
import { statesByThread } from '../threads/threads.ts';

/** The time of the chosen threads in the chosen range. */
export function stateTotals(dataset: Dataset, query: Query): States {
  const chosen = statesByThread(dataset, query).filter(
    (_, index) => !query.thread.length || query.thread.includes(dataset.threads[index].id),
  );
  return {
    running: sumOf(chosen, (each) => each.running),
    blocked: sumOf(chosen, (each) => each.blocked),
    idle: sumOf(chosen, (each) => each.idle),
  };
}

/** What the toolbar and the chips show. */
export function buildOverview(dataset: Dataset, query: Query): Overview {
  const profile = filterProfile(dataset, query);
  const named = [query.selected, ...methodsInFilters(query)].flatMap((text) =>
    profile.methods
      .resolve(text)
      .slice(0, 1)
      .map((fn) => [text, describeMethod(profile, fn)] as const),
  );
  return {
    ...describeMetric(profile.metric),
    ...noticeFields(profile.notices),
    states: stateTotals(dataset, query),
    timeUnit: dataset.description.timeUnit,
    methods: Object.fromEntries(named),
  };
}
