import { listTypes } from '../analysis/heap/types.ts';
import { HeapTypes } from '../contract/schemas/heap.ts';
import { defineQuery, pageParameters } from './definition.ts';

export const compareHeap = defineQuery({
  name: 'compare/heap',
  description: 'The types that grew between two heaps, and what holds them',
  needs: 'pair',
  parameters: pageParameters,
  route: { result: HeapTypes, visitorsSee: 'everything' },
  run: ([before, after], query, page) => listTypes(after, before, query, page),
});
