import type { Notice } from '../../contract/notices.ts';
import { keyOfQuery, stackFilterNames, type Query } from '../../contract/query.ts';
import type { MetricInfo } from '../../contract/schemas/basics.ts';
import type { Dataset, Tree } from '../../model/dataset.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { recentResults } from '../support/memo.ts';
import { nowhere, Plan, type Hook, type Placement } from './stacks/plan.ts';
import { stackTransforms } from './transforms.ts';

/** The tree under the stack filters. It depends on no weights, so choosing threads or a range reuses it. */
export interface Shape {
  tree: Tree;
  /** For each recorded node, where its samples go, or -1 for nowhere. Absent when the tree is the recorded one. */
  nodeMap?: Int32Array;
  notices: Notice[];
}

function runHooks(hooks: Hook[], frame: Placement): void {
  for (let index = 0; index < hooks.length && !frame.isMerged; index++)
    if (hooks[index].functions[frame.fn]) hooks[index].run(frame);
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
  for (let node = 1; node < fn.length; node++) {
    if (nodeMap[node] !== 0) continue;
    isEmpty[node] = 1;
    const above = isEmpty[parent[node]] ? nodeMap[parent[node]] : onlyFolded;
    nodeMap[node] = above === onlyFolded && namesEmptyStack?.[fn[node]] ? builder.child(onlyFolded, fn[node]) : above;
  }
}

function reshape(plan: Plan): Shape {
  const { dataset, isPinned, beforeDropping, afterDropping, notices } = plan;
  const isDropped = plan.mark((fn) => plan.isDropped[fn] > isPinned[fn]);
  const hasHook = new Uint8Array(isDropped.length);
  for (const { functions } of [...beforeDropping, ...afterDropping])
    for (let fn = 0; fn < hasHook.length; fn++) hasHook[fn] |= functions[fn];
  if (plan.start === 0 && !isDropped.includes(1) && !hasHook.includes(1)) return { tree: dataset.tree, notices };

  const { parent, fn } = dataset.tree;
  const builder = new TreeBuilder(fn.length + 2);
  const frame: Placement = { builder, node: 0, fn: 0, caller: 0, isMerged: false };
  const nodeMap = new Int32Array(fn.length);
  nodeMap[0] = plan.start;

  for (let node = 1; node < fn.length; node++) {
    const own = fn[node];
    let caller = nodeMap[parent[node]];
    let isMerged = isDropped[own] === 1;
    if (hasHook[own]) {
      frame.node = node;
      frame.fn = own;
      frame.caller = caller;
      frame.isMerged = false;
      runHooks(beforeDropping, frame);
      frame.isMerged ||= isMerged || frame.caller === nowhere;
      runHooks(afterDropping, frame);
      ({ caller, isMerged } = frame);
    }
    nodeMap[node] = isMerged || caller === nowhere ? caller : builder.child(caller, own);
  }

  placeEmptyStacks(plan, builder, nodeMap);

  const { tree, renumbered } = builder.finish();
  for (let node = 1; node < fn.length; node++) {
    if (nodeMap[node] !== nowhere) nodeMap[node] = renumbered[nodeMap[node]];
  }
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
