import { FunctionKind } from '../../../model/dataset.ts';
import type { StackTransform } from './plan.ts';

export const dropFrameworkCode: StackTransform = (plan, { justMyCode }) => {
  const { kind } = plan.methods.functions;
  if (justMyCode) plan.drop((fn) => !plan.isUser[fn] && kind[fn] !== FunctionKind.type);
};
