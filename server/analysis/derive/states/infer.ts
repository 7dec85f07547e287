import { defaultQuery } from '../../../contract/query.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { SampleType, timeRows, type Dataset } from '../../../model/dataset.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { memoize } from '../../support/memo.ts';
import { Activity } from './activity.ts';
import { judgeLongStays } from './judge-stays.ts';
import { findLongStays } from './long-stays.ts';
import { reportedWaits } from './overlap.ts';
import { hasReliableSampleTypes, isManagedSample } from './sample-types.ts';
import { Context, knownWait, readStackContexts } from './stack-context.ts';

/** A spinning thread soon blocks, so a longer managed row in a wait is a gap between samples. */
const longestSpinMs = 50;

/** What sample types, frames and wait events say of each row by itself. */
function readRows(dataset: Dataset): Uint8Array {
  const { node, thread, weight, startMs, count, sampleType } = timeRows(dataset);
  const { fn } = dataset.tree;
  const roles = classifyFrames(dataset);
  const contexts = readStackContexts(dataset, defaultQuery);
  const areTypesReliable = hasReliableSampleTypes(dataset);
  const waits = reportedWaits(dataset);
  const isReportedWait = (row: number): boolean =>
    !!startMs &&
    waits.some((each) => (each.get(thread[row])?.within(startMs[row], weight[row]) ?? 0) > weight[row] / 2);
  // dotTrace puts a thread's time outside managed code under special frames alone.
  const isAbsentWithoutCode = dataset.description.format === 'dtp';

  function readRow(row: number): number {
    const type = sampleType ? sampleType[row] : SampleType.unknown;
    if (type === SampleType.onCpu) return Activity.running;
    if (type === SampleType.offCpu) return Activity.waiting;
    if (type === SampleType.preempted || type === SampleType.paused) return Activity.preempted;
    const context = contexts[node[row]];
    const role = roles[fn[node[row]]];
    if (type === SampleType.absent || node[row] === 0 || context & Context.betweenFinalizers) return Activity.absent;
    if (!(context & Context.hasCode) && (isAbsentWithoutCode || role & Role.opaque)) return Activity.absent;

    const isManaged = isManagedSample(areTypesReliable ? type : SampleType.unknown, role);
    if (context & knownWait) {
      // The sampler catches a thread that wakes while it stops the program, so one managed sample shows no spin.
      const spins = context & Context.spins || (count ? count[row] > 1 : weight[row] > 2);
      if (isManaged && spins && weight[row] < longestSpinMs) return Activity.running;
      return context & Context.spins ? Activity.presumedRunning : Activity.waiting;
    }
    if (isManaged || context & Context.computes) return Activity.running;
    // Taking a lock is brief, so a long stay there is its wait, which the JIT has inlined.
    if (role & Role.takesLock && startMs && type === SampleType.external && weight[row] >= longestSpinMs)
      return Activity.waiting;
    return waits.length && isReportedWait(row) ? Activity.waiting : Activity.presumedRunning;
  }

  const activities = new Uint8Array(node.length);
  for (let row = 0; row < node.length; row++) activities[row] = readRow(row);
  return activities;
}

/** The activity of each row of time. Where a clock has not decided it, it is inferred; see docs/reference.md. */
export const inferActivities = memoize((dataset: Dataset): Uint8Array => {
  // Bytes are not spent waiting.
  if (!dataset.metrics[0].info.hasStates) return new Uint8Array(timeRows(dataset).node.length);
  const activities = readRows(dataset);
  const { node } = timeRows(dataset);
  const verdicts = judgeLongStays(dataset, activities, findLongStays(dataset, activities));
  for (let row = 0; verdicts.size > 0 && row < node.length; row++) {
    if (activities[row] === Activity.presumedRunning) activities[row] = verdicts.get(node[row]) ?? activities[row];
  }
  return activities;
});
