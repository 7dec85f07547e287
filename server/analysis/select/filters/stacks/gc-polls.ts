import { Role } from '../../../../dotnet/frame-roles.ts';
import { isBiased, isExact } from '../../../../model/sampler.ts';
import type { StackTransform } from './plan.ts';

/**
 * The runtime's sampler stops threads at safe points, so GC polls and some helpers collect samples that are not theirs.
 * Where the sampler is not known, only the polls go, since they do no work of their own.
 */
export const dropGcPolls: StackTransform = (plan, { showGcPolls }) => {
  if (showGcPolls || isExact(plan.dataset)) return;
  plan.dropRoles(Role.gcPoll | (isBiased(plan.dataset) ? Role.collectsSamples : 0));
};
