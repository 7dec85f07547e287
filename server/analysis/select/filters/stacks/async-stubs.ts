import { Role } from '../../../../dotnet/frame-roles.ts';
import { isStateMachine } from '../../../../dotnet/method-names.ts';
import type { StackTransform } from './plan.ts';

/**
 * The compiler leaves a stub in place of an async method. The first step of the body runs inside that stub and later
 * steps do not, so the body is moved beside the stub, where all steps add up.
 */
export const liftAsyncBodies: StackTransform = (plan, { showPlumbing }) => {
  const { methods, roles, isPinned } = plan;
  if (showPlumbing || !roles.some((role) => role & Role.plumbing)) return;
  const { name } = methods.functions;
  const { parent, fn } = plan.dataset.tree;
  const isBody = plan.mark((each) => isStateMachine(name[each]));
  plan.afterDropping.push({
    functions: isBody,
    run(frame) {
      if (frame.caller === 0 || !(roles[fn[parent[frame.node]]] & Role.plumbing)) return;
      const stub = frame.builder.functionOf(frame.caller);
      if (isBody[stub] || (isPinned[stub] && !isPinned[frame.fn])) return;
      if (methods.labelOf(stub) === methods.labelOf(frame.fn)) frame.caller = frame.builder.parentOf(frame.caller);
    },
  });
};
