import { Role } from '../../../../dotnet/frame-roles.ts';
import type { StackTransform } from './plan.ts';

export const dropPlumbing: StackTransform = (plan, { showPlumbing }) => {
  if (!showPlumbing) plan.dropRoles(plan.metric.foldsThrowHelpers ? Role.plumbing | Role.throws : Role.plumbing);
};
