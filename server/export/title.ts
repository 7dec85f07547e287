import { filterPhrases, type FilteredProfile } from '../analysis/select/filters/filtered-profile.ts';
import { drillDown, drillDownPhrases } from '../analysis/select/tree/drill-down.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import type { Query } from '../contract/query.ts';

/** Such as "shop.dtp: Running time (Focus: Cart.Total)". */
export function titleOf(profile: FilteredProfile, query: Query): string {
  const filters = [
    ...filterPhrases(profile, query),
    ...drillDownPhrases(profile, drillDown(profile, query), query),
  ].join(' · ');
  return `${withoutFolders(query.snapshot)}: ${measureLabel(profile.metric, query.state)}${filters && ` (${filters})`}`;
}
