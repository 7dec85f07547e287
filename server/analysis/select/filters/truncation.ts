import { isOfHeap } from '../../../contract/metric-labels.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';

/**
 * 1 for the nodes of stacks that lost their outer frames to the recorder's cap. Nothing flags them, so a stack counts as
 * truncated when it has exactly the cap's length and no shorter stack begins with the same function.
 */
export const findTruncatedStacks = memoize(
  ({ description: { stackCap }, tree, metrics, functions }: Dataset): Uint8Array | undefined => {
    if (!stackCap || tree.fn.length <= stackCap) return undefined;
    const isSampled = new Uint8Array(tree.fn.length);
    for (const { node } of metrics.filter(({ info }) => !isOfHeap(info)).map(({ rows }) => rows)) {
      for (let row = 0; row < node.length; row++) isSampled[node[row]] = 1;
    }

    const depth = new Int32Array(tree.fn.length);
    let isTruncated: Uint8Array | undefined;
    for (let top = 1; top < depth.length; top = tree.end[top]) {
      let hasShorter = false;
      let hasCapped = false;
      for (let node = top; node < tree.end[top] && !hasShorter; node++) {
        // An object's type at the end of a stack is no frame.
        depth[node] = depth[tree.parent[node]] + (functions.kind[tree.fn[node]] === FunctionKind.type ? 0 : 1);
        if (isSampled[node] && depth[node] === stackCap) hasCapped = true;
        else if (isSampled[node] && depth[node] < stackCap) hasShorter = true;
      }
      if (hasCapped && !hasShorter) (isTruncated ??= new Uint8Array(depth.length)).fill(1, top, tree.end[top]);
    }
    return isTruncated;
  },
);
