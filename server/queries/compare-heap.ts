import { listTypesAndLeaks } from '../diagnosis/causes/leaks.ts';
import { HeapTypes } from '../contract/schemas/heap.ts';
import { defineQuery, pageParameters, requiresHeap } from './definition.ts';

export const compareHeap = defineQuery({
  name: 'compare/heap',
  description: 'The types that grew between two heaps, and what holds them',
  needs: 'pair',
  parameters: pageParameters,
  route: { result: HeapTypes, visitorsSee: 'everything' },
  tool: {
    name: 'heap_growth',
    description:
      'What grew between two heap snapshots of one process, and the root that holds it. Use it to find a leak.',
    takes: ['snapshot', 'base'],
    requires: requiresHeap,
  },
  run: ([before, after], query, page) => listTypesAndLeaks(after, before, query, page),
});
