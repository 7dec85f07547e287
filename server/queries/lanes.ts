import * as Type from 'typebox';
import { buildLanes } from '../analysis/views/lanes/lanes.ts';
import { mostColumns, mostLanes } from '../contract/defaults.ts';
import { Lanes } from '../contract/schemas/lanes.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const lanes = defineQuery({
  name: 'lanes',
  description: "A page of threads, with each one's states over time",
  needs: 'dataset',
  parameters: {
    offset: pageParameters.offset,
    limit: Type.Integer({ minimum: 0, maximum: mostLanes, default: 30 }),
    columns: Type.Integer({ minimum: 1, maximum: mostColumns, default: 500 }),
  },
  route: { result: Lanes, visitorsSee: 'everything' },
  run: buildLanes,
});
