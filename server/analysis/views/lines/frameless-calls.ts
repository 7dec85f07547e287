import { joinName, toSourceName } from '../../../dotnet/method-names.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import { sumOf } from '../../support/sums.ts';
import type { LineWeights } from './method-lines.ts';

const leastShare = 0.02;

/** Without namespace and outer types. */
function labelOf(name: string): string {
  const { type, method } = toSourceName(name);
  return joinName(type.replace(/.*\./, ''), method);
}

/** As the helper shortens it. */
const actionOf = (name: string): string => `${name.replace(/.*[.+]|[^a-z\d]/gi, '').slice(0, 24)}()`;

/**
 * The user's methods that a line calls, and whose time it may hold because they were inlined there or ended in a tail
 * call. A runtime that was attached to does not say.
 */
export function findFramelessCalls(dataset: Dataset, file: number, line: number, weights: LineWeights): string[] {
  const {
    tree,
    functions: { name, kind },
  } = dataset;
  const calls = dataset.sourceFiles?.[file].calls?.[line]?.split(',') ?? [];
  const own = calls.flatMap((call) => (call.startsWith('~') ? labelOf(call.slice(1)) : []));
  const callees = [...weights.callees.keys()].filter((fn) => kind[fn] === FunctionKind.method);
  const shareOf = (fn: number): number => (weights.callees.get(fn) ?? 0) / weights.inclusive;
  const direct = callees.filter((fn) => calls.includes(actionOf(name[fn])));
  if (sumOf(direct, shareOf) > 0.5) return [];
  const indirect = new Set(callees.filter((fn) => !direct.includes(fn) && shareOf(fn) >= leastShare));
  const framesOf = (label: string): number[] => callees.filter((fn) => labelOf(name[fn]) === label);
  // One that has a frame at times shows whether it does that work.
  const doers = own.filter((label) => {
    if (!framesOf(label).length) return false;
    const isFrame = new Uint8Array(name.length);
    for (const fn of framesOf(label)) isFrame[fn] = 1;
    return markStacks(tree, isFrame).some((isUnder, node) => isUnder && indirect.has(tree.fn[node]));
  });
  return doers.length ? doers : own.filter((label) => !framesOf(label).length);
}
