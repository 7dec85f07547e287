import { pprofForServer } from '../export/write-export.ts';
import { defineQuery } from './definition.ts';

export const exportPush = defineQuery({
  name: 'export/push',
  description: 'The filtered profile as a pprof for Pyroscope',
  needs: 'dataset',
  run: pprofForServer,
});
