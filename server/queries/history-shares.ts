import * as Type from 'typebox';
import { sharesOfMethod } from '../analysis/compare/history.ts';
import { defineQuery } from './definition.ts';

export const historyShares = defineQuery({
  name: 'history/shares',
  description: "A method's share in one snapshot",
  needs: 'dataset',
  parameters: { identity: Type.Tuple([Type.String(), Type.String(), Type.String()]) },
  run: (dataset, query, { identity }) => sharesOfMethod(dataset, query, identity),
});
