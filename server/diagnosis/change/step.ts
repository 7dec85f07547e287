import { compareRuns } from '../../analysis/views/compare/comparison.ts';
import type { Runs } from '../../analysis/views/compare/runs.ts';
import { findSharedSelection } from '../../analysis/views/compare/selection.ts';
import { totalsOver, wholeScope } from '../../analysis/views/tables/totals.ts';
import { isBeyondNoise, type Change } from '../../contract/format-change.ts';
import { isOfHeap } from '../../contract/metric-labels.ts';
import type { Query } from '../../contract/query.ts';
import { weighMemory } from './memory.ts';
import { weighTime } from './time.ts';

/** The selected method's change, where a comparison would colour it and is not unclear. */
export function findStep(runs: Runs, query: Query): Change | undefined {
  const comparison = compareRuns(runs, query);
  const selection = findSharedSelection(comparison.matching, comparison, query);
  if (!selection) return undefined;
  const change = comparison.changeIn(
    comparison.runs.map(({ profile, sharedOf, factor }) => {
      const isSelected = sharedOf.map((shared) => selection.isMember[shared]);
      return factor * totalsOver(profile.tree, wholeScope(profile), 2, isSelected).inclusive[1];
    }),
  );
  const weigh = isOfHeap(comparison.metric) ? weighMemory : weighTime;
  return isBeyondNoise(change) && weigh(comparison).outcome !== 'unclear' ? change : undefined;
}
