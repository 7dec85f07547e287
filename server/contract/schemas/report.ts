import type { Static } from 'typebox';
import * as Type from 'typebox';
import { Method, MethodAmounts, States, Unit } from './basics.ts';
import { ResidentBytes } from './counters.ts';
import { HeapTypes } from './heap.ts';
import { Findings } from './diagnosis.ts';
import { Runtime } from './insights.ts';
import { Requests } from './requests.ts';
import { Summary } from './summary.ts';

const Texts = (description: string) => Type.Array(Type.String(), { description });

export const Report = Type.Object({
  ...Findings.properties,
  snapshot: Type.String({ description: 'Its name, without folders' }),
  recording: Texts('What was recorded, in a few phrases'),
  states: Type.Optional(States),
  stateSource: Summary.properties.stateSource,
  sampler: Summary.properties.description.properties.sampler,
  mark: Summary.properties.description.properties.mark,
  measure: Type.String({ description: 'What `total` and the hotspots measure' }),
  unit: Unit,
  timeUnit: Unit,
  total: Type.Number(),
  group: Type.Enum(['method', 'type', 'namespace', 'assembly'], { description: 'What a row of the hotspots is' }),
  drillDown: Type.Optional(
    Type.String({ description: 'It limits `total`, the hotspots, `ownCode` and the hot paths' }),
  ),
  filters: Texts('The active filters'),
  warnings: Texts('Filters that do not apply, and reasons to trust the snapshot less'),
  exclusive: MethodAmounts,
  inclusive: MethodAmounts,
  ownCode: MethodAmounts,
  hotPaths: Type.Array(
    Type.Object({ share: Type.Number(), skipped: Type.Number(), frames: Type.Array(Method.properties.label) }),
  ),
  requests: Type.Optional(Type.Pick(Requests, ['routes', 'routeCount', 'missing', 'unattributed'])),
  heap: Type.Optional(Type.Pick(HeapTypes, ['bytes', 'objects', 'unreachableBytes', 'types'])),
  measuresHeap: Type.Optional(Type.Boolean({ description: 'The hotspots are types, with own and retained bytes' })),
  isPartOfRun: Type.Optional(Type.Boolean()),
  awaiting: Type.Optional(MethodAmounts),
  blocked: Type.Optional(MethodAmounts),
  unknown: Type.Optional(MethodAmounts),
  allocations: Type.Optional(Type.Object({ byMethod: MethodAmounts, byType: MethodAmounts })),
  exceptions: Type.Optional(
    Type.Object({ byMethod: MethodAmounts, rethrows: Type.Number(), messages: Runtime.properties.exceptionMessages }),
  ),
  gc: Type.Optional(Runtime.properties.gc),
  memory: Type.Optional(ResidentBytes),
  processor: Runtime.properties.processor,
  vitals: Type.Optional(
    Type.Array(Type.Object({ name: Type.String(), median: Type.String(), highest: Type.String() }), {
      description: 'Of a snapshot that has only counters',
    }),
  ),
});
export type Report = Static<typeof Report>;
