import { listTypesAndLeaks } from '../diagnosis/causes/leaks.ts';
import { HeapTypes } from '../contract/schemas/heap.ts';
import { defineQuery, pageParameters, requiresHeap } from './definition.ts';

export const heap = defineQuery({
  name: 'heap',
  description: "A heap's types, with their counts, own bytes and retained bytes",
  needs: 'dataset',
  parameters: pageParameters,
  route: { result: HeapTypes, visitorsSee: 'everything' },
  tool: {
    name: 'heap',
    description:
      'The types of a heap snapshot, with their counts, own bytes and retained bytes. A leak shows in heap_growth.',
    takes: ['snapshot'],
    requires: requiresHeap,
  },
  run: (dataset, query, page) => listTypesAndLeaks(dataset, undefined, query, page),
});
