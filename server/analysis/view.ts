import type { Unit } from '../contract/format.ts';
import { filterNames, formatQuery, pickQuery, type Query } from '../contract/query.ts';
import type { Method } from '../contract/schemas/basics.ts';
import type { Graph } from '../contract/schemas/views.ts';
import type { Profile, Tree } from '../profile/profile.ts';
import { recentResults } from './memo.ts';
import { methodsOf, type Methods } from './methods.ts';
import { userCodeOf } from './user-code.ts';

/** A value for each node of a tree. */
export interface Weights {
  exclusive: Float64Array;
  inclusive: Float64Array;
  ownCount: Float64Array;
  /** Samples and events add up over a subtree. Calls do not, so for them this is `ownCount`. */
  count: Float64Array;
}

/** A profile under a query's filters: what every graph and table is made from. */
export interface View extends Weights {
  tree: Tree;
  methods: Methods;
  isUser: Uint8Array;
  unit: Unit;
  counts: Graph['counts'];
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
  ownCount: Float64Array,
  counts: View['counts'],
): Weights {
  const addsUp = counts === 'samples' || counts === 'events';
  return {
    exclusive,
    ownCount,
    inclusive: sumSubtrees(tree, exclusive),
    count: addsUp ? sumSubtrees(tree, ownCount) : ownCount,
  };
}

function buildView(profile: Profile, query: Query): View {
  const { tree, description } = profile;
  const { node, thread, weight, count } = profile.metrics.time;
  const isChosen = profile.threads.map(({ id }) => !query.thread.length || query.thread.includes(id));
  const exclusive = new Float64Array(tree.fn.length);
  const ownCount = new Float64Array(tree.fn.length);
  for (let row = 0; row < node.length; row++) {
    if (!isChosen[thread[row]]) continue;
    exclusive[node[row]] += weight[row];
    if (count) ownCount[node[row]] += count[row];
  }
  return {
    tree,
    ...completeWeights(tree, exclusive, ownCount, description.counts),
    methods: methodsOf(profile.functions),
    isUser: userCodeOf(profile),
    unit: description.timeUnit,
    counts: description.counts,
    notices: [],
  };
}

const recentViews = recentResults<Profile, View>(3);

export function viewOf(profile: Profile, query: Query): View {
  return recentViews(profile, formatQuery(pickQuery(query, filterNames)), () => buildView(profile, query));
}

export const describeMethod = (view: View, fn: number): Method => view.methods.describe(fn, view.isUser[fn] === 1);

export const scopeOf = ({ unit, counts, inclusive }: View): Pick<Graph, 'unit' | 'counts' | 'total'> => ({
  unit,
  counts,
  total: inclusive[0],
});
