import type { Query } from '../../../contract/query.ts';
import type { Assemblies } from '../../../contract/schemas/insights.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { filterProfile } from '../../select/filters/filtered-profile.ts';
import { groupMethods } from '../../select/methods/groups.ts';
import { scopedTotals } from './hotspots.ts';

/** The 200 assemblies with the most thread time, for choosing which are the user's. */
export function listAssemblies(dataset: Dataset, query: Query): Assemblies {
  const whole: Query = {
    ...query,
    state: 'all',
    justMyCode: false,
    group: 'assembly',
    direction: 'top-down',
    path: [],
  };
  const profile = filterProfile(dataset, whole);
  const { methods, isUser } = groupMethods(profile, 'assembly');
  const { inclusive } = scopedTotals(profile, whole);
  const { module } = methods.functions;
  const used = [...inclusive.keys()]
    .filter((group) => module[group] && inclusive[group] > 0)
    .sort((a, b) => inclusive[b] - inclusive[a]);
  return {
    rowCount: used.length,
    rows: used.slice(0, 200).map((group) => ({ name: module[group], isUser: isUser[group] === 1 })),
  };
}
