import { stacksFileOf } from '../analysis/views/stacks/stacks-file.ts';
import { defineQuery } from './definition.ts';

export const stacksFile = defineQuery({
  name: 'stacks/file',
  description: 'All the stacks of one moment, as a .stacks.json holds them',
  needs: 'dataset',
  run: (dataset) => stacksFileOf(dataset),
});
