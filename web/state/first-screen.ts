import { firstPageRows } from '../../server/contract/defaults.ts';
import { comparisonNames, defaultQuery, drillDownNames, pickQuery, type Query } from '../../server/contract/query.ts';
import type { ChangeGraph, ChangeTable } from '../../server/contract/schemas/comparison.ts';
import type { Graph, Hotspots, Page } from '../../server/contract/schemas/views.ts';
import { prefetch } from './api.ts';
import { apiUrl, type ApiUrl } from './routes.ts';

const firstPage = { offset: 0, limit: firstPageRows };

export const graphUrl = (query: Query): ApiUrl<Graph> => apiUrl('graph', pickQuery(query, drillDownNames));

export const hotspotsUrl = (query: Query, table: 'inclusive' | 'exclusive', page: Page): ApiUrl<Hotspots> =>
  apiUrl('hotspots', pickQuery(query, [...drillDownNames, 'group', 'regex', `${table}Sort`, `${table}Filter`]), {
    table,
    ...page,
    ...(table === 'inclusive' && !query.showInternals && { folded: true }),
  });

export const changeGraphUrl = (query: Query): ApiUrl<ChangeGraph> =>
  apiUrl('compare/graph', pickQuery(query, [...comparisonNames, 'search', 'regex', 'selected', 'group']));

export const changeTableUrl = (query: Query, page: Page): ApiUrl<ChangeTable> =>
  apiUrl(
    'compare/table',
    pickQuery(query, [...comparisonNames, 'group', 'only', 'compared', 'changeSort', 'changeFilter', 'regex']),
    { ...page, folded: !query.showNoise },
  );

/** Asks for a flame graph and its two tables before their panels do. */
export function prefetchDrillDown(query: Query): void {
  prefetch(graphUrl(query));
  for (const table of ['exclusive', 'inclusive'] as const) prefetch(hotspotsUrl(query, table, firstPage));
}

/** Lets the server work while the page asks for the snapshots' states, loads its code and builds its panels. */
export function prefetchFirstScreen(query: Query): void {
  if (query.base) return [changeGraphUrl(query), changeTableUrl(query, firstPage)].forEach(prefetch);
  if (query.view !== defaultQuery.view) return;
  prefetchDrillDown(query);
  prefetch(apiUrl('summary', { snapshot: query.snapshot, process: query.process }));
}
