import * as Type from 'typebox';
import { pprofForServer } from '../export/write-export.ts';
import { defineQuery } from './definition.ts';

export const exportPush = defineQuery({
  name: 'export/push',
  description: 'The filtered profile in pprofs of a size that Pyroscope takes',
  needs: 'dataset',
  parameters: { timeMs: Type.Number({ description: 'The time to date it at, since 1970' }) },
  run: pprofForServer,
});
