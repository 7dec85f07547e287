import * as Type from 'typebox';
import { runGate } from '../analysis/views/compare/gate.ts';
import { compareRoutes } from '../analysis/views/compare/routes.ts';
import { gateMeasures } from '../contract/gate.ts';
import { defineQuery } from './definition.ts';

const mostRoutes = 1000;

export const gate = defineQuery({
  name: 'gate',
  description: 'Whether the first run is slower than the base runs after it',
  needs: 'runs',
  parameters: {
    names: Type.Array(Type.String()),
    limitPercent: Type.Optional(Type.Number()),
    failOn: Type.Optional(Type.Array(Type.Enum([...gateMeasures]))),
  },
  run: (runs, query, parameters) => ({
    ...runGate(runs, query, parameters),
    routes: compareRoutes(runs[1], runs[0], query, { offset: 0, limit: mostRoutes }).routes,
  }),
});
