import type { Static } from 'typebox';
import * as Type from 'typebox';
import { mechanisms } from '../mechanisms.ts';
import { placeFields, Unit } from './basics.ts';

const Kind = Type.Enum([
  'dominant-method',
  'sync-over-async',
  'lock',
  'gc',
  'exceptions',
  'starvation',
  'jit',
  'debug-build',
  'blocking-io',
  'blocking-call',
  'stuck',
  'recompilation',
  'logging',
  'finalizer',
  'heap-growth',
  'spinning',
  'native-threads',
  'throttled',
  'cpu-starved',
  'unknown-time',
  'slow-dependency',
  'repeated-calls',
  'async-lock',
  'slow-await',
  'rare-slow-path',
  'pending-requests',
  'static-collection',
  'event-subscription',
  'timers',
  'finalizer-queue',
  'cancellation-callbacks',
  'pending-work',
  'heap-holder',
  'load-context',
  'weak-table',
  'thread-static',
  'pool',
  'pinned',
  'native-growth',
  'deadlock',
  'crash',
  'failed-task',
  'retries',
  'connection-queue',
  'new-connections',
  'errors',
  'cpu',
  'stalled',
  'backlog',
  'latency',
]);

const Impact = Type.Object({
  amount: Type.Number({ description: 'With its consequences' }),
  unit: Unit,
  share: Type.Number({ description: 'Of its ledger, or of the heap or the requests, from 0 to 1' }),
});
const query = Type.String({ description: 'The query string of the view that shows it, without the snapshot' });

export const NextCapture = Type.Enum(['requests', 'allocations', 'longer', 'heap', 'stacks'], {
  description: 'What would tell more: a recording with those events or a longer one, two heap snapshots, or the stacks',
});
export type NextCapture = Static<typeof NextCapture>;

export const Finding = Type.Object({
  kind: Kind,
  title: Type.String({ description: 'What was found, with its number' }),
  advice: Type.String({ description: 'Empty where there is nothing specific to say' }),
  isUncertain: Type.Boolean({ description: 'It rests on time that may be work or a wait, or has a harmless reading' }),
  query,
  ...placeFields,
  sourceQuery: Type.Optional(Type.String({ description: 'The query string of the view of that line' })),
  type: Type.Optional(Type.String({ description: 'In a heap: the recorded name of the type' })),
  root: Type.Optional(Type.String({ description: 'In a heap: the root that holds it' })),
  method: Type.Optional(Type.String({ description: "The user's method or field that answers for it" })),
  impact: Impact,
  consequences: Type.Array(
    Type.Object({
      kind: Kind,
      title: Type.String(),
      query,
      snapshot: Type.Optional(Type.String({ description: "In a case: its capture, if not the finding's" })),
    }),
  ),
  nextCapture: Type.Optional(NextCapture),
});
export type Finding = Static<typeof Finding>;

export const Mechanism = Type.Enum(Object.keys(mechanisms) as (keyof typeof mechanisms)[]);
export type Mechanism = Static<typeof Mechanism>;

const Lead = Type.Object({ text: Type.String(), query: Type.Optional(query), nextCapture: Type.Optional(NextCapture) });
export type Lead = Static<typeof Lead>;

export const Ledger = Type.Object({
  question: Type.Enum(['processor', 'latency', 'memory', 'progress']),
  label: Type.String({ description: 'What the total is of' }),
  unit: Unit,
  total: Type.Number(),
  parts: Type.Array(
    Type.Object({
      mechanism: Mechanism,
      owner: Type.Optional(Type.String({ description: 'The method or root that answers for it' })),
      amount: Type.Number(),
      query,
    }),
    { description: 'They add up to the total' },
  ),
  unmeasured: Type.Array(Lead, {
    description: 'What is not in the total, and how to measure it',
  }),
});
export type Ledger = Static<typeof Ledger>;

export const Findings = Type.Object({ findings: Type.Array(Finding), ledger: Ledger });
export type Findings = Static<typeof Findings>;
