import { notice } from '../../../../contract/notices.ts';
import type { StackTransform } from './plan.ts';

export const foldAssemblies: StackTransform = (plan, { fold }) => {
  if (!fold.length) return;
  const folded = fold.map((assembly) => assembly.toLowerCase());
  const assemblyOf = Int32Array.from(plan.methods.functions.module, (module) => folded.indexOf(module.toLowerCase()));
  for (const assembly of fold.filter((_, index) => !assemblyOf.includes(index)))
    plan.notices.push(notice('no-assembly', `This snapshot has no assembly "${assembly}".`, { assembly }));
  plan.afterDropping.push({
    functions: plan.mark((fn) => assemblyOf[fn] >= 0),
    run(frame) {
      frame.isMerged = assemblyOf[frame.fn] === assemblyOf[frame.builder.functionOf(frame.caller)];
    },
  });
};
