import { describeFilters } from '../../../contract/filters.ts';
import type { Notice } from '../../../contract/notices.ts';
import { filterNames, keyOfQuery, type Query } from '../../../contract/query.ts';
import type { Method, MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Graph, Scope } from '../../../contract/schemas/views.ts';
import type { Dataset, Tree } from '../../../model/dataset.ts';
import { methodsOf, type Methods } from '../methods/methods.ts';
import { markUserCode } from '../methods/user-code.ts';
import { recentResults } from '../../support/memo.ts';
import { newSums } from '../../support/sums.ts';
import type { Weights } from '../tree/branch.ts';
import { markUnknown } from './mark-unknown.ts';
import { describeMetric } from './metric.ts';
import { reshapeStacks } from './reshape.ts';
import { Selection } from './selection.ts';

export interface Naming {
  methods: Methods;
  isUser: Uint8Array;
  /** 1 for each function most of whose own time is unknown. Absent where there is none. */
  isUnknown?: Uint8Array;
}

/** A dataset under a query's filters: what every graph and table is made from. */
export interface FilteredProfile extends Weights, Naming {
  tree: Tree;
  metric: MetricInfo;
  /** Filters that could not be applied. */
  notices: Notice[];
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
  counts: MetricInfo['counts'],
): Weights {
  const addsUp = counts !== 'calls' && counts !== 'none';
  return {
    exclusive,
    ownCount,
    inclusive: sumSubtrees(tree, exclusive),
    count: addsUp && ownCount ? sumSubtrees(tree, ownCount) : ownCount,
  };
}

/** Unlike `filterProfile` this remembers nothing, so a one-off question does not push the page's profile out of memory. */
export function buildFilteredProfile(dataset: Dataset, query: Query): FilteredProfile {
  const selection = new Selection(dataset, query);
  const { metric } = selection;
  const shape = reshapeStacks(dataset, query, metric);
  const { tree, nodeMap, notices } = shape;
  const { node, weight, count } = selection.samples;
  const { counts } = metric;

  const exclusive = newSums(tree.fn.length);
  const ownCount = counts === 'none' ? undefined : newSums(tree.fn.length);
  for (let row = 0; row < node.length; row++) {
    const share = selection.shareOf(row);
    const shown = share === 0 ? -1 : nodeMap ? nodeMap[node[row]] : node[row];
    if (shown < 0) continue;
    exclusive[shown] += weight[row] * share;
    // A folded frame gives its caller its time and samples, but its calls were not calls of the caller.
    if (ownCount && count && (counts !== 'calls' || tree.fn[shown] === dataset.tree.fn[node[row]]))
      ownCount[shown] += count[row] * share;
  }
  return {
    tree,
    ...completeWeights(tree, exclusive, ownCount, counts),
    methods: methodsOf(dataset),
    isUser: markUserCode(dataset, query),
    isUnknown: markUnknown(dataset, query, selection, shape),
    metric,
    notices: [...selection.notices, ...notices],
  };
}

const recentProfiles = recentResults<Dataset, FilteredProfile>(2);

/** The snapshot's path is no part of the key, since a comparison asks for its base under the other side's path. */
export const filterProfile = (dataset: Dataset, query: Query): FilteredProfile =>
  recentProfiles(dataset, keyOfQuery({ ...query, snapshot: '' }, filterNames), () =>
    buildFilteredProfile(dataset, query),
  );

export function describeMethod({ methods, isUser, isUnknown }: Naming, fn: number): Method {
  const method = methods.describe(fn, isUser[fn] === 1);
  return isUnknown?.[fn] ? { ...method, isUnknown: true } : method;
}

/** What every graph and table says of its numbers. */
export function scopeOf({ metric, inclusive }: FilteredProfile): Pick<Graph, keyof typeof Scope> {
  return { ...describeMetric(metric), counts: metric.counts, total: inclusive[0] };
}

/** The filters that are on, in the words of the page's chips. */
export function filterPhrases({ methods }: Naming, query: Query): string[] {
  const labelOf = (keyOrName: string): string =>
    methods.find(keyOrName) < 0 ? keyOrName : methods.labelOf(methods.find(keyOrName));
  return describeFilters(query, labelOf).map(({ text }) => text);
}
