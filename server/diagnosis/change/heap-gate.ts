import { sumOf } from '../../analysis/support/sums.ts';
import type { Runs } from '../../analysis/views/compare/runs.ts';
import type { HeapGateResult } from '../../contract/gate.ts';
import type { Query } from '../../contract/query.ts';
import type { Dataset } from '../../model/dataset.ts';
import { findLeaks, listTypesAndLeaks } from '../causes/leaks.ts';
import { changes } from '../thresholds.ts';
import { judgeChange } from './judgement.ts';
import { listLiveParts } from './memory.ts';

const mostTypes = 20;

const liveBytesOf = (dataset: Dataset): number => sumOf(listLiveParts(dataset), ({ amount }) => amount);

/** Tests whether the smallest of the later heaps has outgrown the largest of the earlier. */
export function runHeapGate(
  runs: Runs,
  query: Query,
  { limitPercent = Infinity }: { limitPercent?: number },
): HeapGateResult {
  const bySize = (some: Dataset[]): Dataset[] => some.toSorted((a, b) => liveBytesOf(a) - liveBytesOf(b));
  const [base, later] = [bySize(runs.before)[runs.before.length - 1], bySize(runs.after)[0]];
  const [before, after] = [base, later].map(liveBytesOf);
  const isOver = (growth: number, of: number): boolean => growth > (Math.max(1, of) * limitPercent) / 100;
  const isRegression = after - before > changes.heap.bytes && isOver(after - before, before);
  const leaking = findLeaks(later, base, query)
    .filter(({ isUncertain, impact }) => !isUncertain && impact.amount >= changes.gatedShare * after)
    .filter(({ impact, bytesBefore }) => isOver(impact.amount, bytesBefore))
    .map(({ type }) => type as string);
  const judgement = judgeChange(runs, query);
  const { doubts, outcome, causes, change } = judgement;
  // That native memory grew is measured, even where it is uncertain who took it.
  const growsNatively =
    outcome === 'slower' &&
    causes.some(({ mechanism, amount }) => mechanism === 'native' && isOver(amount, change?.before ?? 0));
  const { types, findings, warnings, memoryChange } = listTypesAndLeaks(later, base, query, {
    offset: 0,
    limit: mostTypes,
  });
  return {
    verdict: doubts.length ? 'inconclusive' : isRegression || leaking.length || growsNatively ? 'fail' : 'pass',
    judgement,
    unit: 'bytes',
    total: { before, after, noise: changes.heap.bytes, isRegression },
    leaking: [...new Set(leaking)],
    memoryChange,
    types,
    findings,
    doubts,
    warnings: doubts.length ? [] : warnings,
  };
}
