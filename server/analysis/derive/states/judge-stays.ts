import { defaultQuery } from '../../../contract/query.ts';
import { timeRows, type Dataset } from '../../../model/dataset.ts';
import { sumColumn } from '../../support/sums.ts';
import { durationOf } from '../../views/threads/duration.ts';
import { Activity } from './activity.ts';
import type { LongStays } from './long-stays.ts';
import { Context, readStackContexts } from './stack-context.ts';

/** The process's processor time by its `cpu-usage` counter, which is a percentage of all cores. */
function countedCpuMs(dataset: Dataset): number | undefined {
  const { coreCount } = dataset.description;
  const { timeMs = [], values = [] } = dataset.runtime?.counters.find(({ name }) => name === 'cpu-usage') ?? {};
  const durationMs = durationOf(dataset);
  // The first value reaches back to before the recording.
  if (!coreCount || values.length < 3 || timeMs[timeMs.length - 1] - timeMs[0] < durationMs / 2) return undefined;
  return (sumColumn(values.slice(1)) / (values.length - 1) / 100) * coreCount * durationMs;
}

/** Decides what it can of the long stays from how much processor time there was to go round. The rest is unknown. */
export function judgeLongStays(dataset: Dataset, activities: Uint8Array, stays: LongStays): Map<number, number> {
  const verdicts = new Map<number, number>();
  if (!stays.size) return verdicts;
  const { weight } = timeRows(dataset);
  const contexts = readStackContexts(dataset, defaultQuery);
  const durationMs = durationOf(dataset);
  let runningMs = 0;
  for (let row = 0; row < weight.length; row++) if (activities[row] === Activity.running) runningMs += weight[row];

  const cpuMs = countedCpuMs(dataset);
  // Known work is wall-clock time, which a busy machine stretches, so only half of it is taken from the budget.
  const capacityMs = (dataset.description.coreCount ?? Infinity) * (durationMs || Infinity);
  const budgetMs = cpuMs === undefined ? capacityMs : Math.max(0, cpuMs - runningMs / 2);
  let undecidedMs = 0;
  for (const [node, timeMs] of stays) {
    // A spinner that stays away for long has given up its core.
    const waits = contexts[node] & (Context.atRest | Context.mayWaitForWork | Context.spins) || budgetMs < timeMs / 3;
    verdicts.set(node, waits ? Activity.waiting : Activity.unknown);
    if (!waits) undecidedMs += timeMs;
  }
  // The sampler itself takes a good part of a core, so a little spare time proves nothing.
  if (cpuMs !== undefined && undecidedMs >= durationMs / 2 && cpuMs - runningMs >= 0.9 * undecidedMs) {
    for (const [node, verdict] of verdicts) if (verdict === Activity.unknown) verdicts.delete(node);
  }
  return verdicts;
}
