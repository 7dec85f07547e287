import { formatMs, formatShare, formatValue, plural, shareOf } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { findMetric } from '../../../model/dataset.ts';
import { isExact } from '../../../model/sampler.ts';
import { cpuMetric, runQueueMetric } from '../../derive/clocks/apply-clocks.ts';
import { stacklessFrames } from '../../derive/clocks/stackless.ts';
import { statesByThread } from '../../derive/states/totals.ts';
import { scopedTotals } from '../../views/tables/hotspots.ts';
import { filterWith, type Rule } from '../evidence.ts';

/** Work on threads that no managed stack shows. */
export const nativeThreads: Rule = (evidence) => {
  const { dataset, durationMs } = evidence;
  if (!dataset.clocks || !findMetric(dataset, cpuMetric.id)) return undefined;
  const cpu = filterWith(evidence, { metric: cpuMetric.id });
  const { inclusive } = scopedTotals(cpu, defaultQuery);
  const fn = cpu.methods.functions.name.lastIndexOf(stacklessFrames.native);
  const share = shareOf(inclusive[fn], cpu.inclusive[0]);
  if (fn < 0 || share < 0.4 || inclusive[fn] < durationMs / 4) return undefined;
  return {
    kind: 'native-threads',
    title: `Threads without managed code take ${formatShare(share)} of the processor time (${formatMs(inclusive[fn])})`,
    ...(isExact(dataset)
      ? {
          advice: 'The libraries on their stacks tell whose they are.',
          link: { metric: cpuMetric.id, focus: cpu.methods.keyOf(fn) },
        }
      : {
          advice: 'Their names may tell whose they are. A recording by dotflame record on Linux shows their stacks.',
          link: { metric: cpuMetric.id, view: 'threads' },
        }),
    severity: 0.5 * share,
  };
};

export const tooFewCores: Rule = ({ dataset, query, runtime: { processor }, durationMs }) => {
  if (!processor) return undefined;
  const { cpuMs, runQueueMs = 0, throttledMs = 0 } = processor;
  const { cpuLimit, coreCount } = dataset.description;
  const link = findMetric(dataset, runQueueMetric.id) ? { metric: runQueueMetric.id } : { view: 'runtime' };
  const share = shareOf(runQueueMs, runQueueMs + cpuMs);
  if (throttledMs >= durationMs / 5 && cpuMs >= (cpuLimit ?? 0) * durationMs * 0.5) {
    return {
      kind: 'throttled',
      title: `The process was throttled for ${formatMs(throttledMs)} by its CPU limit${cpuLimit ? ` of ${formatValue(cpuLimit, 'count')} cores` : ''}`,
      advice: "Raise the container's CPU limit, or have it do less work.",
      link,
      severity: 0.14,
    };
  }
  if (share < 0.5 || runQueueMs < durationMs) return undefined;
  const fillsMachine = !!coreCount && cpuMs >= 0.75 * coreCount * durationMs;
  // On a crowded machine even a resting program queues, each time that a timer or the sampler wakes its threads.
  const isHeldBack =
    fillsMachine ||
    statesByThread(dataset, query).some(({ running, preempted }) => running + preempted >= durationMs / 2);
  if (!isHeldBack) return undefined;
  return {
    kind: 'cpu-starved',
    title: `Starved of processor time: its threads, with the runtime's own, waited ${formatMs(runQueueMs)} for a core and ran for ${formatMs(cpuMs)}`,
    advice: fillsMachine
      ? `The program itself keeps ${plural(coreCount, 'core')} full, so more threads will not help.`
      : 'Other programs took the cores, or this one may use only some. Waits and pauses in this recording are longer for it.',
    link,
    // It explains why all is slow, but not which code to change.
    severity: 0.12,
  };
};
