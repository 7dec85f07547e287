import * as Type from 'typebox';
import { runGate } from '../diagnosis/change/gate.ts';
import { compareRoutes } from '../analysis/views/compare/routes.ts';
import { gateMeasures } from '../contract/gate.ts';
import { defineQuery } from './definition.ts';

const mostRoutes = 1000;

export const gate = defineQuery({
  name: 'gate',
  description: 'Whether the later runs are slower than a limit allows',
  needs: 'runs',
  parameters: {
    limitPercent: Type.Optional(Type.Number()),
    failOn: Type.Optional(Type.Array(Type.Enum([...gateMeasures]))),
  },
  run: (runs, query, parameters) => ({
    ...runGate(runs, query, parameters),
    routes: compareRoutes(runs, query, { offset: 0, limit: mostRoutes }).routes,
  }),
});
