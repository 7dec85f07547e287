import type { Static } from 'typebox';
import * as Type from 'typebox';
import type { MemoryPart } from '../memory.ts';
import { Problem } from './basics.ts';
import { RecordingPreset } from './recording.ts';

const intervalMs = Type.Optional(Type.Number({ description: 'Each value of a rate is what was added in this time' }));

export const Series = Type.Object({
  name: Type.String(),
  provider: Type.Optional(Type.String({ description: 'The meter or EventSource of a counter' })),
  unit: Type.String(),
  intervalMs,
  timeMs: Type.Array(Type.Number()),
  values: Type.Array(Type.Number()),
});
export type Series = Static<typeof Series>;

/** An EventCounter, or an instrument with one set of tags, as the program names it. */
export interface Counter {
  provider: string;
  name: string;
  displayName: string;
  unit: string;
  /** `key=value`, separated by commas. A histogram has a counter for each `Percentile`, and one with `Statistic=count`. */
  tags: string;
  intervalMs?: number;
}

/** In time order. */
export interface CounterSeries extends Counter {
  timeMs: number[];
  values: number[];
}

const bytes = Type.Number();
const partBytes = {
  alive: bytes,
  garbage: bytes,
  free: bytes,
  code: bytes,
  stacks: bytes,
  files: bytes,
  native: bytes,
};

export const ResidentBytes = Type.Object(
  {
    ...(partBytes satisfies Record<MemoryPart, unknown>),
    isEstimate: Type.Optional(Type.Boolean({ description: 'Code, stacks and files are then 0, and part of `native`' })),
  },
  { description: 'The parts of the resident size at the last reading' },
);

export const Memory = Type.Object({ last: ResidentBytes, parts: Type.Array(Series, { description: 'Over time' }) });
export type Memory = Static<typeof Memory>;

export const Symptom = Type.Object({
  kind: Type.Enum([
    'queue',
    'stalled',
    'backlog',
    'errors',
    'gc',
    'cpu',
    'latency',
    'heap-growth',
    'native-growth',
    'contention',
    'exceptions',
  ]),
  title: Type.String({ description: 'What the counters show, with its number' }),
  next: RecordingPreset,
});
export type Symptom = Static<typeof Symptom>;

export const Live = Type.Object({
  pid: Type.Integer(),
  name: Type.String(),
  isWebServer: Type.Boolean(),
  state: Type.Enum(['starting', 'watching', 'silent', 'ended']),
  problem: Type.Optional(Problem),
  notes: Type.Array(Type.String()),
  startMs: Type.Number({ description: 'Like all times here, since 1970' }),
  endMs: Type.Number(),
  vitals: Type.Array(Series),
  memory: Type.Optional(Memory),
  symptoms: Type.Array(Symptom, { description: 'Of the last seconds, the most telling first' }),
  counterCount: Type.Integer(),
  counters: Type.Optional(Type.Array(Series)),
});
export type Live = Static<typeof Live>;
