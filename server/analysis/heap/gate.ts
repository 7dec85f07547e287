import type { HeapGateResult } from '../../contract/gate.ts';
import type { Query } from '../../contract/query.ts';
import type { Dataset } from '../../model/dataset.ts';
import { gapsOf, heapOf } from './heap.ts';
import { findLeaks } from './leaks.ts';
import { listTypes } from './types.ts';

/** The runtime's own caches, and taking the first snapshot, add up to about this much. */
const noiseBytes = 1e6;
const shareThatMatters = 0.05;
const mostTypes = 20;

function reachableBytesOf(dataset: Dataset): number {
  const { paths, unreachableBytes } = heapOf(dataset);
  return paths.inclusive[0] - unreachableBytes;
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
    .filter(({ finding, bytes }) => !finding.isUncertain && bytes >= shareThatMatters * after)
    .filter(({ bytes, bytesBefore }) => isOver(bytes, bytesBefore))
    .map(({ finding }) => finding.type as string);
  const doubts = runs.flatMap((dataset, run) => gapsOf(dataset).map(({ message }) => `${names[run]}: ${message}`));
  const { types, findings, warnings } = listTypes(later, base, query, { offset: 0, limit: mostTypes });
  return {
    verdict: doubts.length ? 'inconclusive' : isRegression || leaking.length ? 'fail' : 'pass',
    unit: 'bytes',
    total: { before, after, noise: noiseBytes, isRegression },
    leaking,
    types,
    findings,
    doubts,
    warnings: doubts.length ? [] : warnings,
  };
}
