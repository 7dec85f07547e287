import type { Query } from './query.ts';
import type { MetricInfo } from './schemas/basics.ts';

/** What a query's numbers are, such as "Running time". */
export function measureLabel({ label, unit, hasStates }: MetricInfo, state: Query['state']): string {
  if (!hasStates || state === 'all') return label;
  return `${state[0].toUpperCase()}${state.slice(1)} ${unit === 'samples' ? 'samples' : 'time'}`;
}

/** Its frames are the types of a heap's objects, and not methods. */
export const isOfHeap = (metric: Pick<MetricInfo, 'counts'> | undefined): boolean => metric?.counts === 'objects';

/** What a frame or row is. */
export const frameNoun = (metric: Pick<MetricInfo, 'counts'> | undefined): string =>
  isOfHeap(metric) ? 'type' : 'method';

/** What a frame's value with all below it is called. Only the dominator tree says what a type retains. */
export const totalLabel = ({ id }: Pick<MetricInfo, 'id'>): string => ({ retained: 'Retained' })[id] ?? 'Total';

export const groupLabels = (metric: MetricInfo | undefined): [group: Query['group'], label: string][] => [
  ['method', isOfHeap(metric) ? 'Types' : 'Methods'],
  ['type', isOfHeap(metric) ? 'Generic types' : 'Types'],
  ['namespace', 'Namespaces'],
  ['assembly', 'Assemblies'],
];
