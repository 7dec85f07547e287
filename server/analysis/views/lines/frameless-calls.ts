import { joinName, toSourceName } from '../../../dotnet/method-names.ts';
import { FunctionKind, type Dataset } from '../../../model/dataset.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';
import type { LineWeights } from './method-lines.ts';

/**
 * The user's methods that a line calls, and whose time it may hold because they were inlined there or ended in a tail
 * call. A runtime that was attached to does not say.
 */
export function findFramelessCalls(dataset: Dataset, file: number, line: number, weights: LineWeights): string[] {
  const { name, kind } = dataset.functions;
  const calls = dataset.sourceFiles?.[file].calls?.[line]?.split(',') ?? [];
  const own = calls.flatMap((call) => (call.startsWith('~') ? call.slice(1) : []));
  const callees = [...weights.callees].filter(([fn]) => kind[fn] === FunctionKind.method).sort((a, b) => b[1] - a[1]);
  const shortNameOf = (fn: number): string => name[fn].replace(/.*[.+]|[^a-z\d]/gi, '').slice(0, 24);
  const indirect = callees.filter(([fn]) => !calls.includes(`${shortNameOf(fn)}()`));
  const direct = callees.reduce((sum, each) => sum + (indirect.includes(each) ? 0 : each[1]), 0);
  if (!own.length || direct > weights.inclusive / 2) return [];
  const labelOf = (text: string): string =>
    joinName(toSourceName(text).type.replace(/.*\./, ''), toSourceName(text).method);
  const labels = own.map(labelOf);
  const framed = callees.filter(([fn]) => labels.includes(labelOf(name[fn]))).map(([fn]) => fn);
  // One that has a frame at times shows whether it does that work.
  const doers = framed.filter((doer) => {
    const isUnder = markStacks(
      dataset.tree,
      Uint8Array.from(name, (_, fn) => Number(fn === doer)),
    );
    return dataset.tree.fn.some((fn, node) => fn === indirect.at(0)?.[0] && isUnder[node]);
  });
  const labelsOf = (fns: number[]): string[] => fns.map((fn) => labelOf(name[fn]));
  return doers.length ? [...new Set(labelsOf(doers))] : labels.filter((label) => !labelsOf(framed).includes(label));
}
