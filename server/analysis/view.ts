import type { Unit } from '../contract/format.ts';
import { filterNames, keyOfQuery, type MetricName, type Query } from '../contract/query.ts';
import type { Method } from '../contract/schemas/basics.ts';
import type { Graph } from '../contract/schemas/views.ts';
import type { Profile, Tree } from '../profile/profile.ts';
import type { Weights } from './branch.ts';
import { recentResults } from './memo.ts';
import { methodsOf, type Methods } from './methods.ts';
import { Selection, unitOf } from './selection.ts';
import { shapeOf } from './shape.ts';
import { userCodeOf } from './user-code.ts';

export interface Naming {
  methods: Methods;
  isUser: Uint8Array;
}

/** A profile under a query's filters: what every graph and table is made from. */
export interface View extends Weights, Naming {
  tree: Tree;
  metric: MetricName;
  unit: Unit;
  counts: Graph['counts'];
  /** Filters that could not be applied. */
  notices: string[];
}

export function sumSubtrees({ parent }: Tree, own: Float64Array): Float64Array {
  const sums = own.slice();
  for (let node = sums.length - 1; node > 0; node--) sums[parent[node]] += sums[node];
  return sums;
}

export function completeWeights(
  tree: Tree,
  exclusive: Float64Array,
  ownCount: Float64Array | undefined,
  counts: View['counts'],
): Weights {
  const addsUp = counts === 'samples' || counts === 'events';
  return {
    exclusive,
    ownCount,
    inclusive: sumSubtrees(tree, exclusive),
    count: addsUp && ownCount ? sumSubtrees(tree, ownCount) : ownCount,
  };
}

/** A view that nothing keeps, for a question that is asked once. */
export function buildView(profile: Profile, query: Query): View {
  const selection = new Selection(profile, query);
  const { metric } = selection;
  const { tree, nodeMap, notices } = shapeOf(profile, query, metric);
  const { node, weight, count } = selection.samples;
  const eventCounts = metric === 'exceptions' ? 'none' : 'events';
  const counts = metric === 'time' ? profile.description.counts : eventCounts;

  const exclusive = new Float64Array(tree.fn.length);
  const ownCount = counts === 'none' ? undefined : new Float64Array(tree.fn.length);
  for (let row = 0; row < node.length; row++) {
    const share = selection.shareOf(row);
    const shown = share === 0 ? -1 : nodeMap ? nodeMap[node[row]] : node[row];
    if (shown < 0) continue;
    exclusive[shown] += weight[row] * share;
    // A folded frame gives its caller its time and samples, but its calls were not calls of the caller.
    if (ownCount && count && (counts !== 'calls' || tree.fn[shown] === profile.tree.fn[node[row]]))
      ownCount[shown] += count[row] * share;
  }
  return {
    tree,
    ...completeWeights(tree, exclusive, ownCount, counts),
    methods: methodsOf(profile),
    isUser: userCodeOf(profile, query),
    metric,
    unit: unitOf(profile, metric),
    counts,
    notices: [...selection.notices, ...notices],
  };
}

const recentViews = recentResults<Profile, View>(2);

export const viewOf = (profile: Profile, query: Query): View =>
  recentViews(profile, keyOfQuery(query, filterNames), () => buildView(profile, query));

export const describeMethod = (view: Naming, fn: number): Method => view.methods.describe(fn, view.isUser[fn] === 1);

export function scopeOf({
  metric,
  unit,
  counts,
  inclusive,
}: View): Pick<Graph, 'metric' | 'unit' | 'counts' | 'total'> {
  return { metric, unit, counts, total: inclusive[0] };
}
