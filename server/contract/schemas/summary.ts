import Type, { type Static } from 'typebox';
import { Problem } from './basics.ts';

export const Description = Type.Object({
  format: Type.String(),
  payloadType: Type.Enum(['sampling', 'tracing', 'events']),
  timeUnit: Type.Enum(['milliseconds', 'samples', 'bytes']),
  counts: Type.Enum(['samples', 'calls', 'none']),
  program: Type.Optional(Type.String()),
  commandLine: Type.Optional(Type.String({ description: 'For the local user only' })),
  runtime: Type.Optional(Type.String()),
  os: Type.Optional(Type.String()),
  processId: Type.Optional(Type.Number()),
  startedAt: Type.Optional(Type.String()),
  durationMs: Type.Optional(Type.Number()),
  stackCap: Type.Optional(Type.Number({ description: 'The most frames that the recorder keeps of a stack' })),
});
export type Description = Static<typeof Description>;

export const Summary = Type.Object({
  description: Description,
  threadCount: Type.Number(),
  warnings: Type.Array(Problem),
});
export type Summary = Static<typeof Summary>;

export const ThreadRow = Type.Object({ id: Type.String(), name: Type.String(), total: Type.Number() });
export type ThreadRow = Static<typeof ThreadRow>;

export const ThreadList = Type.Object({ rowCount: Type.Number(), rows: Type.Array(ThreadRow) });
export type ThreadList = Static<typeof ThreadList>;
