import { Role } from '../../../dotnet/frame-roles.ts';
import type { StackTransform } from './plan.ts';

/** The sampler stops threads at safe points, so GC poll stubs collect samples that belong to their callers. */
export const dropGcPolls: StackTransform = (plan, { showGcPolls }) => {
  if (!showGcPolls) plan.dropRoles(Role.gcPoll);
};
