import { explainType } from '../analysis/heap/why.ts';
import { WhyAlive } from '../contract/schemas/heap.ts';
import { defineQuery } from './definition.ts';

export const heapWhy = defineQuery({
  name: 'heap/why',
  description: "The selected type's paths to the roots, its references and its largest objects",
  needs: 'dataset',
  route: {
    result: WhyAlive,
    // An address tells how a process that may still run is laid out.
    visitorsSee: (all) => ({ ...all, instances: all.instances.map((each) => ({ ...each, address: undefined })) }),
  },
  run: explainType,
});
