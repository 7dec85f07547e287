import { findTruncatedStacks } from '../truncation.ts';
import type { StackTransform } from './plan.ts';

/** Stacks that have lost their outer frames are gathered, so that they do not pass for entry points. */
export const gatherTruncatedStacks: StackTransform = (plan) => {
  const isTruncated = findTruncatedStacks(plan.dataset);
  if (!isTruncated) return;
  const { parent, fn, end } = plan.dataset.tree;
  const functions = new Uint8Array(plan.methods.count);
  for (let top = 1; top < fn.length; top = end[top]) functions[fn[top]] = isTruncated[top];
  plan.beforeDropping.push({
    functions,
    run(frame) {
      if (parent[frame.node] === 0 && frame.caller === 0)
        frame.caller = frame.builder.child(0, plan.methods.synthetic.truncatedStacks);
    },
  });
};
