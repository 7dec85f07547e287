import * as Type from 'typebox';
import { runGate } from '../analysis/compare/gate.ts';
import { defineQuery } from './definition.ts';

export const gate = defineQuery({
  name: 'gate',
  description: 'Whether the first run is slower than the base runs after it',
  needs: 'runs',
  parameters: { names: Type.Array(Type.String()), limitPercent: Type.Optional(Type.Number()) },
  run: (datasets, query, { names, limitPercent = Infinity }) => runGate(datasets, names, query, limitPercent),
});
