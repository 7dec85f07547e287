import * as Type from 'typebox';
import { buildHotspots } from '../analysis/views/tables/hotspots.ts';
import { firstPageRows } from '../contract/defaults.ts';
import { filterNames } from '../contract/query.ts';
import { Hotspots } from '../contract/schemas/views.ts';
import { defineQuery, pageParameters } from './definition.ts';

const tables = ['exclusive', 'inclusive'] as const;

export const hotspots = defineQuery({
  name: 'hotspots',
  description: 'A page of a hotspot table',
  needs: 'profile',
  parameters: {
    ...pageParameters,
    table: Type.Enum([...tables], { default: 'exclusive' }),
    folded: Type.Optional(
      Type.Boolean({ description: 'Leave out the framework methods that only the framework calls' }),
    ),
  },
  route: { result: Hotspots, visitorsSee: 'everything', isLarge: true },
  firstScreen: tables.map((table) => ({
    table,
    offset: 0,
    limit: firstPageRows,
    ...(table === 'inclusive' && { folded: true }),
  })),
  tool: {
    name: 'hotspots',
    description:
      'The heaviest methods, by own weight (table=exclusive) or with all that they call (table=inclusive). For waits set state=blocked or metric=await; for memory, metric=allocations.',
    takes: [...filterNames, 'group'],
  },
  run: (profile, query, { table, ...page }) => buildHotspots(profile, query, table, page),
});
