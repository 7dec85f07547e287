import * as Type from 'typebox';
import type { Static } from 'typebox';
import { Problem } from './basics.ts';

export const ProcessList = Type.Object({
  processes: Type.Array(
    Type.Object({
      pid: Type.Integer(),
      name: Type.String(),
      commandLine: Type.String(),
      isWebServer: Type.Boolean({ description: 'Whether there is evidence that it hosts ASP.NET Core' }),
    }),
  ),
});
export type ProcessList = Static<typeof ProcessList>;

export const RecordingPreset = Type.Enum(['default', 'allocations', 'samples', 'gc', 'requests', 'heap']);
export type RecordingPreset = Static<typeof RecordingPreset>;

const requestFields = {
  pid: Type.Integer({ minimum: 1, description: 'One of /api/processes' }),
  preset: RecordingPreset,
  durationMs: Type.Optional(
    Type.Integer({ minimum: 1000, maximum: 24 * 3600_000, description: 'Without it, until stopped' }),
  ),
};

// Fastify would silently drop what `additionalProperties: false` forbids; this refuses it.
export const RecordingRequest = Type.Object(requestFields, { propertyNames: { enum: Object.keys(requestFields) } });
export type RecordingRequest = Static<typeof RecordingRequest>;

export const RecordingStatus = Type.Object({
  id: Type.String(),
  ...requestFields,
  name: Type.String({ description: 'Of the program' }),
  phase: Type.Enum(['starting', 'recording', 'finishing']),
  elapsedMs: Type.Number(),
  sizeBytes: Type.Number(),
  outcome: Type.Optional(
    Type.Object(
      {
        snapshot: Type.Optional(Type.String({ description: 'The path of the new snapshot' })),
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
