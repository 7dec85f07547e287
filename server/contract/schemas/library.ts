import * as Type from 'typebox';
import type { Static } from 'typebox';
import { Problem } from './basics.ts';

export const SnapshotState = Type.Object({
  state: Type.Enum(['new', 'writing', 'decoding', 'ready', 'failed', 'unsupported']),
  progress: Type.Optional(Type.Number({ description: '0 to 1, while decoding' })),
  problem: Type.Optional(Problem),
  version: Type.String({ description: 'Changes when the file does' }),
});
export type SnapshotState = Static<typeof SnapshotState>;

export const SnapshotRow = Type.Object({
  path: Type.String(),
  format: Type.String(),
  archive: Type.Optional(Type.Enum(['zip', 'gzip'])),
  sizeBytes: Type.Number(),
  modifiedAt: Type.String(),
  ...SnapshotState.properties,
});
export type SnapshotRow = Static<typeof SnapshotRow>;

export const SnapshotList = Type.Object({
  snapshots: Type.Array(SnapshotRow),
  folder: Type.Optional(Type.String({ description: 'For the local user only' })),
});
export type SnapshotList = Static<typeof SnapshotList>;

export const UploadResult = Type.Object({
  saved: Type.Array(Type.String(), { description: 'The paths of the new snapshots' }),
  skipped: Type.Array(Type.Object({ name: Type.String(), reason: Type.String() })),
});
export type UploadResult = Static<typeof UploadResult>;

export const Session = Type.Object({
  role: Type.Enum(['owner', 'visitor']),
  shareLink: Type.Optional(Type.String({ description: 'With its key; absent when sharing is off' })),
});
export type Session = Static<typeof Session>;
