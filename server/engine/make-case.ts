import { basename } from 'node:path';
import { investigate } from '../capture/case/investigate.ts';
import type { RecordingResult, Running } from '../capture/recording.ts';
import { defaultQuery } from '../contract/query.ts';
import type { RecordingStatus } from '../contract/schemas/recording.ts';
import type { SnapshotFolder } from '../library/folder.ts';
import { inspect } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';

/** Diagnose for the page and for assistants. Nobody is there to ask, so a pause is allowed beforehand or not at all. */
export async function makeCase(
  folder: SnapshotFolder,
  engine: Engine,
  status: RecordingStatus,
  target: Running,
  staging: string,
  signal: AbortSignal,
): Promise<RecordingResult> {
  const { durationMs: budgetMs, maxPauseMs, check } = status;
  const earlier = check
    ? { ...(await engine.run('case', [await folder.find(check)], defaultQuery, {})), path: check }
    : undefined;
  const { archive } = await investigate({
    ...{ target, staging, budgetMs, maxPauseMs, earlier, signal },
    async examine(files) {
      const snapshots = await Promise.all(files.map((file) => inspect(file, basename(file))));
      return engine.run('examine', snapshots.flat(), defaultQuery, {});
    },
    onStep: (what, why) =>
      Object.assign(status, { phase: 'recording', steps: [...(status.steps ?? []), `${what}. ${why}`] }),
  });
  return { files: [archive], notes: [] };
}
