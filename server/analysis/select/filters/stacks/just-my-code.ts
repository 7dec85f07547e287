import { Role } from '../../../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../../../model/dataset.ts';
import type { StackTransform } from './plan.ts';

export const dropFrameworkCode: StackTransform = (plan, { justMyCode }) => {
  const { kind } = plan.methods.functions;
  if (!justMyCode) return;
  plan.drop((fn) => !plan.isUser[fn] && kind[fn] !== FunctionKind.type);
  plan.namesEmptyStack = plan.mark(
    (fn) => !plan.isUser[fn] && kind[fn] !== FunctionKind.type && !(plan.roles[fn] & (Role.plumbing | Role.gcPoll)),
  );
};
