import type { RouteRow } from '../../../contract/schemas/requests.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { routesOf, scaleOf } from './routes.ts';

/** In the order of the codes. Only a followed request is sure to have its code, so those stand for all. */
export function countStatusCodes(dataset: Dataset, requests: Int32Array): RouteRow['statusCodes'] {
  const routes = routesOf(dataset);
  const { statusCode, isFollowed } = routes.spans;
  const counts: number[] = [];
  for (let index = 0; index < requests.length; index++) {
    const code = statusCode[requests[index]];
    if (code && isFollowed[requests[index]]) counts[code] = (counts[code] ?? 0) + 1;
  }
  const scale = scaleOf(routes, requests)?.count ?? 0;
  return counts.flatMap((seen, code) => ({ code, count: Math.round(scale * seen) }));
}
