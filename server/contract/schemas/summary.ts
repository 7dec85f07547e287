import type { Static } from 'typebox';
import * as Type from 'typebox';
import { metricFields, MetricId, MetricInfo, Problem, States } from './basics.ts';

export const Description = Type.Object({
  format: Type.String(),
  payloadType: Type.Enum(['sampling', 'tracing', 'events', 'heap', 'counters', 'stacks', 'case']),
  timeUnit: Type.Enum(['milliseconds', 'samples', 'bytes']),
  counts: Type.Enum(['samples', 'calls', 'none']),
  timeLabel: Type.Optional(
    Type.String({ description: 'What its time is, where that is only a part of thread time and so has no states' }),
  ),
  sampler: Type.Optional(
    Type.Enum(['perf', 'ptrace', 'suspend', 'kernel', 'runtime'], {
      description: "What took the samples. Only the runtime's sampler stops threads at safe points, which biases it",
    }),
  ),
  program: Type.Optional(Type.String()),
  programVersion: Type.Optional(Type.String({ description: "As the program's assembly gave it" })),
  commit: Type.Optional(Type.String()),
  isWholeRun: Type.Optional(Type.Boolean({ description: "It lasts from the program's start to its own end" })),
  machineSpeed: Type.Optional(
    Type.Number({
      description: "Of the program's cores meanwhile, in rounds of the recorder's fixed work per millisecond",
    }),
  ),
  stolenShare: Type.Optional(
    Type.Number({ description: "Of the time in which the machine's cores had work, what its host gave to others" }),
  ),
  commandLine: Type.Optional(Type.String({ description: 'For the local user only' })),
  runtime: Type.Optional(Type.String()),
  os: Type.Optional(Type.String()),
  processId: Type.Optional(Type.Number()),
  startedAt: Type.Optional(Type.String()),
  durationMs: Type.Optional(Type.Number()),
  mark: Type.Optional(
    Type.Object(
      { atMs: Type.Number(), cause: Type.String() },
      { description: 'When an armed recording was triggered, and by what. Its earlier part is the time before' },
    ),
  ),
  coreCount: Type.Optional(Type.Number({ description: 'Logical processors of the machine' })),
  cpuLimit: Type.Optional(Type.Number({ description: "The processors that the process's control group may use" })),
  awaitsShare: Type.Optional(Type.Number({ description: 'Of its time, if awaits were recorded in slices' })),
  debugModules: Type.Optional(
    Type.Array(Type.String(), { description: 'Assemblies that were compiled without optimisation' }),
  ),
  mergedCount: Type.Optional(Type.Number({ description: 'How many snapshots it is made of, one after another' })),
  stackCap: Type.Optional(Type.Number({ description: 'The most frames that the recorder keeps of a stack' })),
});
export type Description = Static<typeof Description>;

export const buildFields = Type.Pick(Description, ['program', 'programVersion', 'commit', 'startedAt']).properties;

export const ProcessChoice = Type.Object({
  chosen: Type.String({ description: "A process's id, or all" }),
  name: Type.Optional(Type.String({ description: 'What the system calls it' })),
  count: Type.Number(),
  busiest: Type.Array(
    Type.Object({ id: Type.String(), name: Type.String(), isDotNet: Type.Boolean(), running: Type.Number() }),
  ),
});
export type ProcessChoice = Static<typeof ProcessChoice>;

export const Summary = Type.Object({
  description: Description,
  processes: Type.Optional(ProcessChoice),
  tags: Type.Optional(
    Type.Array(Type.String(), { description: "The commonest of its samples' labels, each as key=value" }),
  ),
  tagCount: Type.Optional(Type.Number()),
  threadCount: Type.Number(),
  warnings: Type.Array(Problem),
  metrics: Type.Array(
    Type.Object({
      ...MetricInfo.properties,
      name: MetricId,
      total: Type.Number(),
      count: Type.Number(),
    }),
    {
      description: 'Those that the snapshot has; the first is the default',
    },
  ),
  stateSource: Type.Optional(Type.Enum(['measured', 'inferred'], { description: 'How running was told from waiting' })),
  opening: Type.String({ description: 'The query string on which the page opens' }),
  hasTimes: Type.Boolean(),
  hasEvents: Type.Boolean({ description: 'Its events can be listed' }),
  hasRuntimeEvents: Type.Boolean(),
  hasMeasuredIterations: Type.Boolean(),
  hasRequests: Type.Boolean(),
  hasLines: Type.Boolean({ description: 'The source lines of some methods are known' }),
  hasHeap: Type.Boolean(),
  hasStacks: Type.Boolean({ description: 'It holds the stacks of one moment' }),
});
export type Summary = Static<typeof Summary>;

export const ThreadRow = Type.Object({
  id: Type.String(),
  name: Type.String(),
  total: Type.Number({ description: 'Of the metric, in the chosen state' }),
  waitsIn: Type.String({ description: 'Where it waited longest; empty if it never did' }),
  states: States,
});
export type ThreadRow = Static<typeof ThreadRow>;

export const ThreadList = Type.Object({
  ...metricFields,
  rowCount: Type.Number(),
  rows: Type.Array(ThreadRow),
});
export type ThreadList = Static<typeof ThreadList>;
