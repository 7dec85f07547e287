import type { Query } from '../../../contract/query.ts';
import type { EventTypeList } from '../../../contract/schemas/events.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { compareText } from '../../support/first-in-order.ts';
import { sumColumn } from '../../support/sums.ts';
import { eventsOf, type Access } from './rows.ts';
import { selectEvents } from './selection.ts';

export function listEventTypes(
  dataset: Dataset,
  query: Query,
  { offset, limit, ...access }: Page & Access,
): EventTypeList {
  const { countOfType } = selectEvents(dataset, query, access);
  const types = eventsOf(dataset)
    .types.map((type, index) => ({ ...type, count: countOfType[index] }))
    // The chosen type stays, since it still filters.
    .filter(
      ({ provider, name, count }) =>
        count > 0 || (provider === query.eventProvider && (name === query.eventName || !query.eventName)),
    )
    .sort((a, b) => compareText(a.provider, b.provider) || compareText(a.name, b.name));
  const providerCounts = new Map<string, number>();
  for (const { provider, count } of types) providerCounts.set(provider, (providerCounts.get(provider) ?? 0) + count);
  return {
    eventCount: sumColumn(countOfType),
    rowCount: types.length,
    rows: types
      .slice(offset, offset + limit)
      .map((type) => ({ ...type, providerCount: providerCounts.get(type.provider) ?? 0 })),
  };
}
