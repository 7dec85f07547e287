import type { StackTransform } from './plan.ts';

export const collapseRecursiveCalls: StackTransform = (plan, { collapseRecursion }) => {
  if (!collapseRecursion) return;
  const { end } = plan.dataset.tree;
  // By function, where the subtree of its outermost frame ends. Only a frame before that can be a recursive call.
  const enclosedUntil = new Int32Array(plan.methods.count);
  plan.afterDropping.push({
    functions: new Uint8Array(plan.methods.count).fill(1),
    run(frame) {
      const { builder, node, fn } = frame;
      if (node >= enclosedUntil[fn]) return void (enclosedUntil[fn] = end[node]);
      let outer = frame.caller;
      while (outer > 0 && builder.functionOf(outer) !== fn) outer = builder.parentOf(outer);
      if (outer === 0) return;
      frame.caller = outer;
      frame.isMerged = true;
    },
  });
};
