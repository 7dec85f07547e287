import { describeMemoryChange, runningLabel } from '../../../contract/memory.ts';
import { bookMemory, type MemoryMoment } from '../../../dotnet/memory.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { memoize } from '../../support/memo.ts';
import { vitalsOf } from './vitals.ts';

export const memoryOverTime = memoize((dataset: Dataset): MemoryMoment[] => bookMemory(vitalsOf(dataset)));

/** Which parts differ between two heaps, or the ends of two recordings. An estimate divides the bytes otherwise, so it is held only against another. */
export function compareMemory(before: Dataset, after: Dataset): string | undefined {
  const [was, is] = [before, after].map((dataset) => dataset.memory ?? memoryOverTime(dataset).at(-1)?.ledger);
  if (!was || !is || was.isEstimate !== is.isEstimate || before === after) return undefined;
  if (after.memory) return before.memory && describeMemoryChange(was, is);
  const remark = is.isEstimate ? ' Code, stacks and mapped files count as native memory here.' : '';
  return describeMemoryChange(was, is, runningLabel) + remark;
}
