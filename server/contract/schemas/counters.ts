import type { Static } from 'typebox';
import * as Type from 'typebox';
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
  symptoms: Type.Array(Symptom, { description: 'Of the last seconds, the most telling first' }),
  counterCount: Type.Integer(),
  counters: Type.Optional(Type.Array(Series)),
});
export type Live = Static<typeof Live>;
