import type { StackTransform } from './plan.ts';

export const hideMethods: StackTransform = (plan, { hide }) => {
  for (const fn of hide.flatMap((method) => plan.resolve(method))) plan.isDropped[fn] = 1;
};
