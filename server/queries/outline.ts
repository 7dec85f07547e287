import { buildOutline } from '../analysis/select/tree/outline.ts';
import { filterNames } from '../contract/query.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const outline = defineQuery({
  name: 'outline',
  description: 'The widest frames of the call tree',
  needs: 'profile',
  parameters: { limit: pageParameters.limit },
  tool: {
    name: 'tree',
    description:
      'The widest frames of the call tree, in depth-first order. `notShown` is the weight of children without a row. To go deeper, set `focus` to a method; `justMyCode` hides the framework.',
    takes: [...filterNames, 'direction'],
    opens: { view: 'tree' },
  },
  run: buildOutline,
});
