import type { Query } from './query.ts';
import type { MetricInfo } from './schemas/basics.ts';

/** What a query's numbers are, such as "Running time". */
export function measureLabel({ label, unit, hasStates }: MetricInfo, state: Query['state']): string {
  if (!hasStates || state === 'all') return label;
  return `${state[0].toUpperCase()}${state.slice(1)} ${unit === 'samples' ? 'samples' : 'time'}`;
}
