import { Role } from '../../../../dotnet/frame-roles.ts';
import { isStateMachine } from '../../../../dotnet/method-names.ts';
import type { StackTransform } from './plan.ts';

/**
 * An async method that finishes may run its awaiter on the same thread. The awaiter is not its callee, so it starts a
 * stack of its own, as it would on another thread.
 */
export const detachContinuations: StackTransform = (plan, { showPlumbing }) => {
  if (showPlumbing) return;
  const { name } = plan.methods.functions;
  plan.beforeDropping.push({
    functions: plan.mark((fn) => (plan.roles[fn] & Role.continues) !== 0),
    run(frame) {
      if (frame.caller > 0 && isStateMachine(name[frame.builder.functionOf(frame.caller)])) frame.caller = plan.start;
    },
  });
};
