import type { Unit } from './format.ts';
import type { MetricName, Query } from './query.ts';

export const metricLabels: Record<MetricName, string> = {
  time: 'Thread time',
  allocations: 'Allocated bytes (estimate)',
  contention: 'Lock contention',
  wait: 'Wait-handle time',
  exceptions: 'Exceptions',
};

/** What a view's numbers are, such as "Running time". Thread time is wall-clock time, so it is never called CPU. */
export function measureLabel(metric: MetricName, state: Query['state'], unit: Unit): string {
  if (metric === 'time' && unit === 'bytes') return 'Bytes';
  if (metric !== 'time' || state === 'all') return metricLabels[metric];
  return `${state[0].toUpperCase()}${state.slice(1)} ${unit === 'samples' ? 'samples' : 'time'}`;
}

export const hasTypes = (metric: MetricName): boolean => metric === 'allocations' || metric === 'exceptions';
