import { firstPageRows } from '../../server/contract/defaults.ts';
import { drillDownNames, pickQuery, type Query } from '../../server/contract/query.ts';
import type { Graph, Hotspots, Page } from '../../server/contract/schemas/views.ts';
import { prefetch } from './api.ts';
import { apiUrl, type ApiUrl } from './routes.ts';

export const graphUrl = (query: Query): ApiUrl<Graph> => apiUrl('graph', pickQuery(query, drillDownNames));

export const hotspotsUrl = (query: Query, table: 'inclusive' | 'exclusive', page: Page): ApiUrl<Hotspots> =>
  apiUrl('hotspots', pickQuery(query, [...drillDownNames, 'group', 'regex', `${table}Sort`, `${table}Filter`]), {
    table,
    ...page,
  });

/** Asks for a flame graph and its two tables before their panels do. */
export function prefetchDrillDown(query: Query): void {
  prefetch(graphUrl(query));
  for (const table of ['exclusive', 'inclusive'] as const)
    prefetch(hotspotsUrl(query, table, { offset: 0, limit: firstPageRows }));
}
