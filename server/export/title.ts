import type { View } from '../analysis/view.ts';
import { withoutFolders } from '../contract/export-formats.ts';
import { measureLabel } from '../contract/metric-labels.ts';
import type { Query } from '../contract/query.ts';

/** Such as "shop.dtp: Running time". */
export function titleOf({ metric, unit }: View, { snapshot, state }: Query): string {
  const measure = measureLabel(metric, state, unit);
  return `${withoutFolders(snapshot)}: ${measure}`;
}
