import * as Type from 'typebox';
import type { Static } from 'typebox';
import { Problem } from './basics.ts';

export const TargetName = Type.Optional(
  Type.String({ description: 'One of /api/targets; without it, the machine of the server' }),
);

export const TargetList = Type.Object({ targets: Type.Array(Type.String()) });
export type TargetList = Static<typeof TargetList>;

export const ProcessList = Type.Object({
  processes: Type.Array(
    Type.Object({
      pid: Type.Integer(),
      name: Type.String(),
      commandLine: Type.String(),
      isWebServer: Type.Boolean({ description: 'Whether there is evidence that it hosts ASP.NET Core' }),
      container: Type.Optional(Type.String({ description: 'The name of the container that it runs in' })),
    }),
  ),
  unreachable: Type.Array(
    Type.Object({
      pid: Type.Integer(),
      name: Type.String(),
      container: Type.Optional(Type.String()),
      obstacle: Type.String(),
    }),
    {
      description: 'The .NET processes that cannot be recorded, with cause and remedy',
    },
  ),
});
export type ProcessList = Static<typeof ProcessList>;

export const RecordingPreset = Type.Enum(['default', 'allocations', 'samples', 'gc', 'requests', 'heap', 'stacks']);
export type RecordingPreset = Static<typeof RecordingPreset>;

const requestFields = {
  pid: Type.Integer({ minimum: 1, description: 'One of /api/processes' }),
  target: TargetName,
  preset: Type.Enum([...RecordingPreset.enum, 'diagnose']),
  maxPauseMs: Type.Optional(
    Type.Integer({ minimum: 1, maximum: 600_000, description: 'For diagnose: the longest pause' }),
  ),
  check: Type.Optional(Type.String({ description: 'For diagnose: the earlier case whose steps to repeat' })),
  durationMs: Type.Optional(
    Type.Integer({ minimum: 1000, maximum: 24 * 3600_000, description: 'Without it, until stopped' }),
  ),
  when: Type.Optional(Type.String({ maxLength: 100, description: 'Wait for a condition, such as cpu>80' })),
  forMs: Type.Optional(Type.Integer({ minimum: 0, maximum: 24 * 3600_000, description: 'How long it must hold' })),
  beforeMs: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: 24 * 3600_000,
      description: 'How much of the time before it a trace keeps; 30 s by default',
    }),
  ),
  count: Type.Optional(Type.Integer({ minimum: 1, maximum: 100, description: 'How many times to wait and record' })),
  pauseMs: Type.Optional(Type.Integer({ minimum: 0, maximum: 24 * 3600_000, description: 'Between those times' })),
};

// Fastify would silently drop what `additionalProperties: false` forbids; this refuses it.
export const RecordingRequest = Type.Object(requestFields, { propertyNames: { enum: Object.keys(requestFields) } });
export type RecordingRequest = Static<typeof RecordingRequest>;

export const RecordingStatus = Type.Object({
  id: Type.String(),
  ...requestFields,
  name: Type.String({ description: 'Of the program' }),
  phase: Type.Enum(['waiting', 'starting', 'recording', 'finishing']),
  waiting: Type.Optional(Type.String({ description: 'What it waits for, while it does' })),
  steps: Type.Optional(Type.Array(Type.String(), { description: 'What diagnose has begun so far, and why' })),
  isArmed: Type.Optional(Type.Boolean({ description: 'It keeps the last `beforeMs`, which can be saved now' })),
  saved: Type.Array(Type.String(), { description: 'The snapshots that it has made so far' }),
  elapsedMs: Type.Number(),
  sizeBytes: Type.Number(),
  outcome: Type.Optional(
    Type.Object(
      {
        snapshot: Type.Optional(
          Type.String({
            description: 'The path of the newest snapshot, unless it was stopped while it waited for its first',
          }),
        ),
        notes: Type.Array(Type.String()),
        problem: Type.Optional(Problem),
      },
      { description: 'Present once the recording has ended' },
    ),
  ),
});
export type RecordingStatus = Static<typeof RecordingStatus>;

export const LatestRecording = Type.Object({ recording: Type.Optional(RecordingStatus) });
export type LatestRecording = Static<typeof LatestRecording>;
