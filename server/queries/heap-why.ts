import { explainType } from '../analysis/views/heap/why.ts';
import { WhyAlive } from '../contract/schemas/heap.ts';
import { defineQuery, requiresHeap } from './definition.ts';

export const heapWhy = defineQuery({
  name: 'heap/why',
  description: "The selected type's paths to the roots, its references and its largest objects",
  needs: 'dataset',
  route: {
    result: WhyAlive,
    // An address tells how a process that may still run is laid out.
    visitorsSee: (all) => ({ ...all, instances: all.instances.map((each) => ({ ...each, address: undefined })) }),
  },
  tool: {
    name: 'why_alive',
    description: "Why a type's objects are alive: their paths to the roots, and what refers to them.",
    takes: ['snapshot', 'selected'],
    opens: { view: 'why' },
    requires: requiresHeap,
  },
  run: explainType,
});
