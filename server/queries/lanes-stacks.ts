import * as Type from 'typebox';
import { buildLaneStacks } from '../analysis/views/lanes/stacks.ts';
import { mostColumns } from '../contract/defaults.ts';
import { LaneStacks } from '../contract/schemas/lanes.ts';
import { defineQuery } from './definition.ts';

export const lanesStacks = defineQuery({
  name: 'lanes/stacks',
  description: "One thread's stacks over time",
  needs: 'dataset',
  parameters: {
    id: Type.String({ description: "The thread's id", default: '' }),
    columns: Type.Integer({ minimum: 1, maximum: mostColumns, default: 1000 }),
  },
  route: { result: LaneStacks, visitorsSee: 'everything' },
  run: buildLaneStacks,
});
