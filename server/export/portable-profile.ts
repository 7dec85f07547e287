import { completeWeights, sumSubtrees, type FilteredProfile } from '../analysis/select/filters/filtered-profile.ts';
import { Methods } from '../analysis/select/methods/methods.ts';
import { drillDown, shownBranch } from '../analysis/select/tree/drill-down.ts';
import { formatCount, formatShare, shareOf } from '../contract/format.ts';
import { notice } from '../contract/notices.ts';
import type { Place } from '../contract/place.ts';
import type { Query } from '../contract/query.ts';
import { FunctionKind, makeTree, type Functions } from '../model/dataset.ts';
import { TreeBuilder } from '../model/tree-builder.ts';

/** A filtered profile as JSON, with only the nodes and names that it shows. */
export interface PortableProfile extends Pick<FilteredProfile, 'metric' | 'notices'> {
  functions: Functions;
  places: [fn: number, place: Place][];
  isUser: number[];
  isUnknown: number[];
  /** How many nodes back the parent is, which compresses better than its number. */
  parentDistance: number[];
  fn: number[];
  exclusive: number[];
  ownCount: number[];
}

const gatheredName = '[gathered calls]';

/** A node's share of the whole or of the drill-down, whichever is more. No child ranks above its parent. */
function rankNodes(profile: FilteredProfile, query: Query): Float64Array {
  const { parent, end } = profile.tree;
  const shown = shownBranch(drillDown(profile, query));
  const { weights, tops } = shown.scope();
  // A method that was called but took no measurable time still has a row in the tables.
  const counted = profile.ownCount && sumSubtrees(profile.tree, profile.ownCount);
  const ranks = profile.inclusive.map(
    (weight, node) => shareOf(weight, profile.inclusive[0]) || (counted?.[node] ? Number.MIN_VALUE : 0),
  );
  for (const top of tops) {
    for (let node = top; node < end[top]; node++)
      ranks[node] = Math.max(ranks[node], shareOf(weights.inclusive[node], shown.inclusive));
  }
  for (let node = ranks.length - 1; node > 0; node--) ranks[parent[node]] = Math.max(ranks[parent[node]], ranks[node]);
  return ranks;
}

/** 1 for the highest-ranking nodes. Among equals the earlier win, so a kept node's parent is kept. */
function chooseNodes(ranks: Float64Array, mostNodes: number): Uint8Array {
  const best = ranks.toSorted().subarray(-mostNodes);
  const lowest = best[0];
  let equalsLeft = best.lastIndexOf(lowest) + 1;
  return new Uint8Array(ranks.length).map((_, node) =>
    Number(ranks[node] > lowest || (ranks[node] === lowest && equalsLeft-- > 0)),
  );
}

/** Beyond `mostNodes`, the narrowest subtrees of each caller become one frame, so that its total holds. */
export function packProfile(profile: FilteredProfile, query: Query, mostNodes = 200_000): PortableProfile {
  const { parent, fn, end } = profile.tree;
  const ranks = rankNodes(profile, query);
  const isKept = chooseNodes(ranks, mostNodes);
  const gatheredFn = profile.methods.count;
  const builder = new TreeBuilder();
  const target = new Int32Array(fn.length);
  let isGathered = false;
  let gatheredWeight = 0;
  for (let node = 1; node < fn.length;) {
    if (ranks[node] > 0 && isKept[node]) {
      target[node] = builder.child(target[parent[node]], fn[node]);
      node++;
      continue;
    }
    if (ranks[node] > 0) {
      target.fill(builder.child(target[parent[node]], gatheredFn), node, end[node]);
      isGathered = true;
      gatheredWeight += profile.inclusive[node];
    }
    node = end[node];
  }

  const { tree, renumbered } = builder.finish();
  const exclusive = new Array<number>(tree.fn.length).fill(0);
  const ownCount = [...exclusive];
  for (let node = 0; node < fn.length; node++) {
    exclusive[renumbered[target[node]]] += profile.exclusive[node];
    ownCount[renumbered[target[node]]] += profile.ownCount?.[node] ?? 0;
  }

  // Functions keep their order, which settles ties in the graph and the tables.
  const used = [...new Set(tree.fn)].sort((a, b) => a - b);
  const positions = new Map(used.map((each, position) => [each, position]));
  const { name, module, signature, kind } = profile.methods.functions;
  const gatheredShare = formatShare(shareOf(gatheredWeight, profile.inclusive[0]));
  const gatheredNotice = `To stay small, this file keeps the ${formatCount(mostNodes)} widest frames. The rest, ${gatheredShare} of the total, is shown as ${gatheredName} and is missing from its methods' rows in the tables.`;
  return {
    metric: profile.metric,
    notices: isGathered ? [...profile.notices, notice('frames-gathered', gatheredNotice)] : profile.notices,
    functions: {
      name: used.map((each) => name[each] ?? gatheredName),
      module: used.map((each) => module[each] ?? ''),
      signature: used.map((each) => signature[each] ?? ''),
      kind: used.map((each) => kind[each] ?? FunctionKind.special),
    },
    places: used.flatMap((each, position): [number, Place][] => {
      const place = profile.methods.places?.get(each);
      return place ? [[position, place]] : [];
    }),
    isUser: used.map((each) => profile.isUser[each] ?? 0),
    isUnknown: used.map((each) => profile.isUnknown?.[each] ?? 0),
    parentDistance: Array.from(tree.parent, (above, node) => node - above),
    fn: Array.from(tree.fn, (each) => positions.get(each) as number),
    exclusive,
    ownCount,
  };
}

export function unpackProfile(packed: PortableProfile): FilteredProfile {
  const { metric, notices } = packed;
  const parent = Int32Array.from(packed.parentDistance, (distance, node) => node - distance);
  const tree = makeTree(parent, Int32Array.from(packed.fn));
  const methods = new Methods(packed.functions, { places: new Map(packed.places) });
  const isUser = new Uint8Array(methods.count);
  isUser.set(packed.isUser);
  const weights = completeWeights(
    tree,
    Float64Array.from(packed.exclusive),
    Float64Array.from(packed.ownCount),
    metric.counts,
  );
  return { tree, methods, isUser, isUnknown: Uint8Array.from(packed.isUnknown), metric, notices, ...weights };
}
