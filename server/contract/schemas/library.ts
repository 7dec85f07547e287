import * as Type from 'typebox';
import type { Static } from 'typebox';
import { Problem } from './basics.ts';
import { buildFields } from './summary.ts';

export const SnapshotState = Type.Object({
  state: Type.Enum(['new', 'writing', 'decoding', 'ready', 'failed', 'unsupported']),
  progress: Type.Optional(Type.Number({ description: '0 to 1, while decoding' })),
  problem: Type.Optional(Problem),
  largeMb: Type.Optional(Type.Number({ description: 'Its size, if listing its events takes seconds' })),
  version: Type.String({ description: "For links: changes when the file's size or date does" }),
  revision: Type.String({ description: 'Changes whenever the file is written or replaced' }),
});
export type SnapshotState = Static<typeof SnapshotState>;

/** What the list says of a snapshot that has been opened. */
export const Preview = Type.Object({
  ...buildFields,
  durationMs: Type.Optional(Type.Number()),
  finding: Type.Optional(
    Type.Object({ title: Type.String(), isUncertain: Type.Boolean() }, { description: 'The first' }),
  ),
});
export type Preview = Static<typeof Preview>;

export const SnapshotRow = Type.Object({
  path: Type.String(),
  format: Type.String(),
  archive: Type.Optional(Type.Enum(['zip', 'gzip'])),
  sizeBytes: Type.Number(),
  modifiedAt: Type.String(),
  ...SnapshotState.properties,
  ...Preview.properties,
});
export type SnapshotRow = Static<typeof SnapshotRow>;

export const SnapshotList = Type.Object({
  snapshots: Type.Array(SnapshotRow),
  folder: Type.Optional(Type.String({ description: 'For the local user only' })),
  isPartial: Type.Optional(Type.Boolean({ description: 'The folder is still being read; only with `partial`' })),
  recovered: Type.Optional(
    Type.Array(Type.String(), { description: 'Recordings that a killed dotflame left; for the local user only' }),
  ),
});
export type SnapshotList = Static<typeof SnapshotList>;

export const Launch = Type.Object({
  processes: Type.Array(Type.Object({ path: Type.String(), name: Type.String() }), {
    description: 'Empty unless the launch recorded several',
  }),
});
export type Launch = Static<typeof Launch>;

export const UploadResult = Type.Object({
  saved: Type.Array(Type.String(), { description: 'The paths of the new snapshots' }),
  skipped: Type.Array(Type.Object({ name: Type.String(), reason: Type.String() })),
  notes: Type.Array(Type.String(), {
    description: 'What was renamed, completed or left out, and what is still missing',
  }),
});
export type UploadResult = Static<typeof UploadResult>;

export const Session = Type.Object({
  role: Type.Enum(['owner', 'visitor']),
  shareLink: Type.Optional(Type.String({ description: 'With its key; absent when sharing is off' })),
});
export type Session = Static<typeof Session>;
