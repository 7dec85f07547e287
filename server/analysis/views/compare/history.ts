import { shareOf } from '../../../contract/format.ts';
import { isOfHeap } from '../../../contract/metric-labels.ts';
import { filterNames, formatQuery, pickQuery, type Query } from '../../../contract/query.ts';
import { pickBuild } from '../../../contract/builds.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { HistoryValues } from '../../../contract/schemas/comparison.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { describeSelected } from '../../select/methods/groups.ts';
import { totalsOver, wholeScope } from '../tables/totals.ts';
import { filterProfiles } from './comparison.ts';
import { findThreadMismatch, nameMissingMethods } from './mismatches.ts';
import { matchMethods, queryForSide } from './matching.ts';
import { findSharedSelection } from './selection.ts';

/** What the query selects, named as History counts it: a lambda with its siblings, a generic with all its instantiations. */
export function findHistorySubject(dataset: Dataset, query: Query): Method | undefined {
  const matching = matchMethods(dataset, dataset);
  const { profiles, naming } = filterProfiles(matching, query);
  const shared = findSharedSelection(matching, naming, query)?.method;
  const own = describeSelected(profiles[0], query);
  return shared && own ? { ...own, label: shared.label } : shared;
}

/** The share of what is selected in `opened`, in another snapshot under the same filters. Undefined if it has no data. */
export function measureHistoryPoint(opened: Dataset, other: Dataset, query: Query): HistoryValues | undefined {
  const matching = matchMethods(opened, other);
  const { profiles, naming } = filterProfiles(matching, query);
  const profile = profiles[1];
  const total = profile.inclusive[0];
  const selection = findSharedSelection(matching, naming, query);
  if (!selection || total === 0) return undefined;
  const isSelected = matching.sharedOf[1].map((shared) => selection.isMember[shared]);
  const { inclusive, exclusive, ownCount } = totalsOver(profile.tree, wholeScope(profile), 2, isSelected);
  const own = queryForSide(matching, 1, query);
  const selected =
    query.group === 'method' && isSelected.includes(1) ? profile.methods.keyOf(isSelected.indexOf(1)) : query.selected;
  return {
    inclusive: shareOf(inclusive[1], total),
    exclusive: shareOf(exclusive[1], total),
    total,
    ...pickBuild(other.description),
    unit: profile.metric.unit,
    objects: isOfHeap(profile.metric) ? ownCount[1] : undefined,
    notices: [...nameMissingMethods(matching, profile.notices), ...findThreadMismatch(matching, 1, query)].map(
      ({ message }) => message,
    ),
    query: formatQuery({ ...pickQuery(own, [...filterNames, 'group']), snapshot: '', selected }),
  };
}
