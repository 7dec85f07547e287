import type { Query } from '../contract/query.ts';
import type { States } from '../contract/schemas/basics.ts';
import type { Assemblies, Overview } from '../contract/schemas/insights.ts';
import type { Profile } from '../profile/profile.ts';
import { groupsOf } from './groups.ts';
import { scopedTotals } from './hotspots.ts';
import { sumOf } from './sums.ts';
import { statesByThread } from './threads.ts';
import { describeMethod, viewOf } from './view.ts';

/** The time of the chosen threads in the chosen range. */
export function stateTotals(profile: Profile, query: Query): States {
  const chosen = statesByThread(profile, query).filter(
    (_, index) => !query.thread.length || query.thread.includes(profile.threads[index].id),
  );
  return {
    running: sumOf(chosen, (each) => each.running),
    blocked: sumOf(chosen, (each) => each.blocked),
    idle: sumOf(chosen, (each) => each.idle),
  };
}

/** What the controls around the views show. */
export function overviewOf(profile: Profile, query: Query): Overview {
  const view = viewOf(profile, query);
  const named = [query.focus, query.selected, ...query.hide].flatMap((text) =>
    view.methods
      .resolve(text)
      .slice(0, 1)
      .map((fn) => [text, describeMethod(view, fn)] as const),
  );
  return {
    metric: view.metric,
    states: stateTotals(profile, query),
    timeUnit: profile.description.timeUnit,
    methods: Object.fromEntries(named),
  };
}

/** The 200 assemblies with the most thread time, for choosing which are the user's. */
export function assembliesOf(profile: Profile, query: Query): Assemblies {
  const whole: Query = {
    ...query,
    state: 'all',
    justMyCode: false,
    group: 'assembly',
    direction: 'top-down',
    path: [],
  };
  const view = viewOf(profile, whole);
  const { methods, isUser } = groupsOf(view, 'assembly');
  const { inclusive } = scopedTotals(view, whole);
  const { module } = methods.functions;
  const used = [...inclusive.keys()]
    .filter((group) => module[group] && inclusive[group] > 0)
    .sort((a, b) => inclusive[b] - inclusive[a]);
  return { rows: used.slice(0, 200).map((group) => ({ name: module[group], isUser: isUser[group] === 1 })) };
}
