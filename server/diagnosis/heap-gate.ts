import type { HeapGateResult } from '../contract/gate.ts';
import type { Query } from '../contract/query.ts';
import { describeRoot } from '../dotnet/heap-names.ts';
import type { Dataset } from '../model/dataset.ts';
import { sumOf } from '../analysis/support/sums.ts';
import { gapsOf, heapOf } from '../analysis/views/heap/heap.ts';
import { findLeaks, listTypesAndLeaks, runningFinalizer } from './causes/leaks.ts';

/** The runtime's own caches, and taking the first snapshot, add up to about this much. */
const noiseBytes = 1e6;
const shareThatMatters = 0.05;
const mostTypes = 20;

/** Without garbage, which includes the finalizer queue unless a finalizer holds that up. */
function reachableBytesOf(dataset: Dataset): number {
  const heap = heapOf(dataset);
  const { tree, functions } = dataset;
  const isQueue = (node: number): boolean => describeRoot(functions.name[tree.fn[node]]).kind === 'finalizer';
  const queues = runningFinalizer(heap) ? [] : [...new Set(heap.rootOf)].filter(isQueue);
  return heap.paths.inclusive[0] - heap.unreachableBytes - sumOf(queues, (node) => heap.paths.inclusive[node]);
}

/** Tests whether the heap of `runs[0]` has outgrown the largest of the bases that follow it. */
export function runHeapGate(
  runs: Dataset[],
  query: Query,
  { names, limitPercent = Infinity }: { names: string[]; limitPercent?: number },
): HeapGateResult {
  const [later, ...bases] = runs;
  const base = bases.reduce((largest, each) => (reachableBytesOf(each) > reachableBytesOf(largest) ? each : largest));
  const [before, after] = [base, later].map(reachableBytesOf);
  const isOver = (growth: number, of: number): boolean => growth > (Math.max(1, of) * limitPercent) / 100;
  const isRegression = after - before > noiseBytes && isOver(after - before, before);
  const leaking = findLeaks(later, base, query)
    .filter(({ isUncertain, impact }) => !isUncertain && impact.amount >= shareThatMatters * after)
    .filter(({ impact, bytesBefore }) => isOver(impact.amount, bytesBefore))
    .map(({ type }) => type as string);
  const doubts = runs.flatMap((dataset, run) => gapsOf(dataset).map(({ message }) => `${names[run]}: ${message}`));
  const { types, findings, warnings, memoryChange } = listTypesAndLeaks(later, base, query, {
    offset: 0,
    limit: mostTypes,
  });
  return {
    verdict: doubts.length ? 'inconclusive' : isRegression || leaking.length ? 'fail' : 'pass',
    unit: 'bytes',
    total: { before, after, noise: noiseBytes, isRegression },
    leaking: [...new Set(leaking)],
    memoryChange,
    types,
    findings,
    doubts,
    warnings: doubts.length ? [] : warnings,
  };
}
