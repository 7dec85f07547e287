import { findAllocationSite } from '../analysis/views/heap/allocations.ts';
import { defineQuery } from './definition.ts';

export const heapAllocationSite = defineQuery({
  name: 'heap/allocation-site',
  description: 'Where a recording allocates the type that is selected in a heap',
  needs: 'pair',
  run: ([recording, heap], query) => findAllocationSite(recording, heap, query),
});
