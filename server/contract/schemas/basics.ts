import Type, { type Static } from 'typebox';

import { metricNames } from '../query.ts';

export const Unit = Type.Enum(['milliseconds', 'samples', 'bytes', 'count']);

export const Problem = Type.Object({ code: Type.String(), message: Type.String({ description: 'Cause and remedy' }) });
export type Problem = Static<typeof Problem>;

export const ErrorResponse = Type.Object({ error: Problem });

export const Method = Type.Object({
  key: Type.String({ description: 'Made from module, name and signature, so it outlives a new decode' }),
  name: Type.String({ description: 'As recorded' }),
  signature: Type.String(),
  module: Type.String(),
  displayName: Type.String({ description: 'As C# would spell it' }),
  label: Type.String({ description: 'Type and method' }),
  shortLabel: Type.String({ description: 'The method alone' }),
  origin: Type.Enum(['user', 'framework', 'special', 'type']),
});
export type Method = Static<typeof Method>;

export const Counts = Type.Enum(['samples', 'calls', 'events', 'none'], { description: 'What the counts count' });

export const Metric = Type.Enum([...metricNames]);

export const States = Type.Object(
  { running: Type.Number(), blocked: Type.Number(), idle: Type.Number() },
  { description: 'Thread time' },
);
export type States = Static<typeof States>;
