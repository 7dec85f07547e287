import { nowhere, type StackTransform } from './plan.ts';

export const focusOnMethod: StackTransform = (plan, { focus }) => {
  if (!focus) return;
  const functions = new Uint8Array(plan.methods.count);
  for (const fn of plan.resolve(focus)) functions[fn] = plan.isPinned[fn] = 1;
  plan.start = nowhere;
  plan.beforeDropping.push({
    functions,
    run(frame) {
      if (frame.caller === nowhere) frame.caller = 0;
    },
  });
};
