import type { Query } from '../../server/contract/query.ts';

/** In the order of their tabs and number keys. */
export const viewLabels: Record<Query['view'], string> = {
  flame: 'Flame graph',
  tree: 'Call tree',
  callers: 'Callers',
  threads: 'Threads',
  runtime: 'Runtime',
  history: 'History',
};
