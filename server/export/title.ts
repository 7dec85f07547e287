import type { View } from '../analysis/view.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import type { Query } from '../contract/query.ts';

/** Such as "shop.dtp: Running time". */
export function titleOf({ metric, unit }: View, { snapshot, state }: Query): string {
  const isUntimed = metric === 'time' && unit !== 'milliseconds';
  const measure = isUntimed ? `${state === 'all' ? 'all' : state} ${unit}` : measureLabel(metric, state);
  return `${withoutFolders(snapshot)}: ${measure}`;
}
