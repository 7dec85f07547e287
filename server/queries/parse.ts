import { posix } from 'node:path';
import * as Type from 'typebox';
import { inChunks, type Chunks } from '../export/chunks.ts';
import { rawJson } from '../export/raw-json.ts';
import { defineQuery } from './definition.ts';

export const parse = defineQuery({
  name: 'parse',
  description: 'The raw profile, as `dotflame parse` writes it',
  needs: 'dataset',
  defaultProcess: 'all',
  parameters: {
    top: Type.Optional(Type.Integer({ minimum: 0 })),
    filter: Type.Optional(Type.String()),
    maxDepth: Type.Optional(Type.Integer({ minimum: 0 })),
    minPercent: Type.Optional(Type.Number({ minimum: 0, maximum: 100 })),
  },
  route: {
    result: ({ snapshot }) => ({
      fileName: `${posix.basename(snapshot)}.json`,
      mediaType: 'application/json; charset=utf-8',
    }),
    visitorsSee: 'everything',
    ignoresFilters: true,
  },
  run: (dataset, { snapshot }, options): Chunks => inChunks(rawJson(dataset, snapshot, options)),
});
