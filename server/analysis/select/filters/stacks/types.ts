import { FunctionKind } from '../../../../model/dataset.ts';
import type { StackTransform } from './plan.ts';

/** Allocation and exception stacks end in the object's type, which is shown only on request. */
export const dropTypes: StackTransform = (plan, { types }) => {
  const { kind } = plan.methods.functions;
  if (!types) plan.drop((fn) => kind[fn] === FunctionKind.type);
};
