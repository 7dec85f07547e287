import type { RouteRow } from '../../../contract/schemas/requests.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { routesOf, scaleOf } from './routes.ts';

/** In the order of the codes. Only a followed request is sure to have its code, so those stand for all. */
export function countStatusCodes(dataset: Dataset, requests: Int32Array): RouteRow['statusCodes'] {
  const routes = routesOf(dataset);
  const { statusCode, isFollowed } = routes.spans;
  const counts = new Map<number, number>();
  for (const span of requests)
    if (statusCode[span] && isFollowed[span]) counts.set(statusCode[span], (counts.get(statusCode[span]) ?? 0) + 1);
  const scale = scaleOf(routes, requests)?.count ?? 0;
  return [...counts].map(([code, seen]) => ({ code, count: Math.round(scale * seen) })).sort((a, b) => a.code - b.code);
}
