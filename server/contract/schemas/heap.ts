import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, noticeSchemas } from './basics.ts';
import { Finding } from './diagnosis.ts';

const Amounts = { count: Type.Number({ description: 'Of objects' }), bytes: Type.Number() };
const change = (what: string) => Type.Optional(Type.Number({ description: `Of ${what}, since the base` }));

export const HeapType = Type.Object({
  name: Type.String({ description: 'As recorded, less its size class' }),
  displayName: Type.String(),
  module: Type.String(),
  ...Amounts,
  retainedBytes: Type.Number({ description: 'What would be freed with all its objects' }),
  unreachableBytes: Type.Number({ description: 'The part of `bytes` that no root reaches' }),
  countChange: change('`count`'),
  bytesChange: change('`bytes`'),
  retainedBytesChange: change('`retainedBytes`'),
});
export type HeapType = Static<typeof HeapType>;

export const HeapTypes = Type.Object({
  bytes: Type.Number(),
  objects: Type.Number(),
  unreachableBytes: Type.Number(),
  unreachableQuery: Type.String({ description: 'The view that shows those objects by type' }),
  bytesChange: change('`bytes`'),
  objectsChange: change('`objects`'),
  isEstimate: Type.Boolean({ description: 'The heap is sampled' }),
  memoryChange: Type.Optional(Type.String({ description: 'Which parts of the resident memory grew since the base' })),
  typeCount: Type.Number(),
  types: Type.Array(HeapType, { description: 'By own bytes, or by the growth of the live ones' }),
  findings: Type.Array(Finding),
  warnings: Type.Array(Type.String()),
});
export type HeapTypes = Static<typeof HeapTypes>;

const References = Type.Object({
  rowCount: Type.Number(),
  rows: Type.Array(Type.Object({ type: Method, references: Type.Number() })),
});

export const WhyAlive = Type.Object({
  ...noticeSchemas,
  subject: Type.Optional(
    Type.Object({ type: Method, ...Amounts, retainedBytes: Type.Number(), unreachableCount: Type.Number() }),
  ),
  rootCount: Type.Number(),
  roots: Type.Array(
    Type.Object({
      name: Type.String({ description: 'Such as "the static field Cache"' }),
      ...Amounts,
      pathCount: Type.Number(),
      paths: Type.Array(
        Type.Object({
          ...Amounts,
          skipped: Type.Number({ description: 'Steps left out after the first' }),
          steps: Type.Array(Method, { description: 'From the root to the type' }),
        }),
      ),
    }),
    { description: 'Each object counts under one path. Bytes include what the objects hold' },
  ),
  referrers: References,
  referents: References,
  instances: Type.Array(
    Type.Object({
      address: Type.Optional(Type.String({ description: 'For the local user only' })),
      bytes: Type.Number(),
      retainedBytes: Type.Number(),
      root: Type.String(),
    }),
  ),
});
export type WhyAlive = Static<typeof WhyAlive>;

export const AllocationSite = Type.Object({
  bytes: Type.Number({ description: 'Estimated' }),
  method: Type.Optional(Method),
  query: Type.String({ description: 'The view of that recording that shows where' }),
});
export type AllocationSite = Static<typeof AllocationSite>;

export const AllocationSites = Type.Object({
  isPending: Type.Boolean({ description: 'Not all recordings have been read yet, so ask again' }),
  sites: Type.Array(Type.Object({ path: Type.String(), ...AllocationSite.properties })),
});
export type AllocationSites = Static<typeof AllocationSites>;
