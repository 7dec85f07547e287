import type { Notice } from '../../../contract/notices.ts';
import { keyOfQuery, stackFilterNames, type Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Dataset, Tree } from '../../../model/dataset.ts';
import { TreeBuilder } from '../../../model/tree-builder.ts';
import { recentResults } from '../../support/memo.ts';
import { nowhere, Plan, type Hook, type Placement } from './stacks/plan.ts';
import { stackTransforms } from './transforms.ts';

/** The tree under the stack filters. It depends on no weights, so choosing threads or a range reuses it. */
export interface Shape {
  tree: Tree;
  /** For each recorded node, where its samples go, or -1 for nowhere. Absent when the tree is the recorded one. */
  nodeMap?: Int32Array;
  notices: Notice[];
}

function runHooks(hooks: Hook[], bits: number, frame: Placement): void {
  for (let left = bits; left !== 0 && !frame.isMerged; left &= left - 1)
    hooks[31 - Math.clz32(left & -left)].run(frame);
}

/** A stack whose frames are all dropped still has weight, which must not pass for the root's own. */
function placeEmptyStacks(
  { dataset, methods, namesEmptyStack }: Plan,
  builder: TreeBuilder,
  nodeMap: Int32Array,
): void {
  const { parent, fn } = dataset.tree;
  const onlyFolded = builder.child(0, methods.synthetic.folded);
  const isEmpty = new Uint8Array(fn.length);
  for (let node = nodeMap.indexOf(0, 1); node > 0; node = nodeMap.indexOf(0, node + 1)) {
    isEmpty[node] = 1;
    const above = isEmpty[parent[node]] ? nodeMap[parent[node]] : onlyFolded;
    nodeMap[node] = above === onlyFolded && namesEmptyStack?.[fn[node]] ? builder.child(onlyFolded, fn[node]) : above;
  }
}

/** By function, one bit for each hook that runs for it, in their order. */
function markHooks(hooks: Hook[], count: number): Uint16Array {
  const bits = new Uint16Array(count);
  hooks.forEach(({ functions }, index) => {
    for (let fn = functions.indexOf(1); fn >= 0; fn = functions.indexOf(1, fn + 1)) bits[fn] |= 1 << index;
  });
  return bits;
}

function placeFrames(plan: Plan, builder: TreeBuilder, isDropped: Uint8Array): Int32Array {
  const { beforeDropping, afterDropping } = plan;
  const { parent, fn } = plan.dataset.tree;
  const [before, after] = [beforeDropping, afterDropping].map((hooks) => markHooks(hooks, isDropped.length));
  const frame: Placement = { builder, node: 0, fn: 0, caller: 0, isMerged: false };
  const nodeMap = new Int32Array(fn.length);
  nodeMap[0] = plan.start;

  for (let node = 1; node < fn.length; node++) {
    const own = fn[node];
    frame.node = node;
    frame.fn = own;
    frame.caller = nodeMap[parent[node]];
    frame.isMerged = false;
    if (before[own]) runHooks(beforeDropping, before[own], frame);
    if (isDropped[own] || frame.caller === nowhere) frame.isMerged = true;
    else if (after[own]) runHooks(afterDropping, after[own], frame);
    nodeMap[node] = frame.isMerged ? frame.caller : builder.child(frame.caller, own);
  }
  return nodeMap;
}

function renumber(nodeMap: Int32Array, renumbered: Int32Array): void {
  for (let node = 1; node < nodeMap.length; node++)
    if (nodeMap[node] !== nowhere) nodeMap[node] = renumbered[nodeMap[node]];
}

function reshape(plan: Plan): Shape {
  const { dataset, isPinned, beforeDropping, afterDropping, notices } = plan;
  const isDropped = plan.isDropped.slice();
  for (let fn = isPinned.indexOf(1); fn >= 0; fn = isPinned.indexOf(1, fn + 1)) isDropped[fn] = 0;
  const hasHooks = [...beforeDropping, ...afterDropping].some(({ functions }) => functions.includes(1));
  if (plan.start === 0 && !isDropped.includes(1) && !hasHooks) return { tree: dataset.tree, notices };

  const builder = new TreeBuilder(dataset.tree.fn.length + 2);
  const nodeMap = placeFrames(plan, builder, isDropped);
  placeEmptyStacks(plan, builder, nodeMap);
  const { tree, renumbered } = builder.finish();
  renumber(nodeMap, renumbered);
  return { tree, nodeMap, notices };
}

const recentShapes = recentResults<Dataset, Shape>(2);

export function reshapeStacks(dataset: Dataset, query: Query, metric: MetricInfo): Shape {
  // Most metrics share one shape, so the key holds only what a transform reads of the metric.
  const key = `${keyOfQuery(query, stackFilterNames)} ${!metric.foldsThrowHelpers}`;
  return recentShapes(dataset, key, () => {
    const plan = new Plan(dataset, metric, query);
    for (const transform of stackTransforms) transform(plan, query);
    return reshape(plan);
  });
}
