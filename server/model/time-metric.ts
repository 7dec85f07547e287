import type { MetricInfo } from '../contract/schemas/basics.ts';
import type { Description } from '../contract/schemas/summary.ts';

export const timeMetricId = 'time';

/** Describes a dataset's first metric. A text format may count samples or bytes in place of time. */
export function describeTimeMetric({ timeUnit: unit, counts, timeLabel }: Description): MetricInfo {
  if (timeLabel) return { id: timeMetricId, unit, counts, label: timeLabel, pprofType: 'wall' };
  const kind = {
    milliseconds: { label: 'Thread time', hasStates: true, pprofType: 'wall' },
    samples: { label: 'Thread time', hasStates: true, pprofType: 'samples' },
    bytes: { label: 'Bytes', pprofType: 'space' },
  }[unit];
  return { id: timeMetricId, unit, counts, ...kind };
}
