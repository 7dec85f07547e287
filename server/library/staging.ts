import { mkdir, rm } from 'node:fs/promises';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { newDraftIn } from '../platform/drafts.ts';
import type { SnapshotFolder } from './folder.ts';

/** A hidden folder inside the served one, so that a finished file can be placed without copying it. */
export async function withStaging<Result>(
  folder: SnapshotFolder,
  use: (staging: string) => Promise<Result>,
): Promise<Result> {
  folder.checkExists();
  const staging = newDraftIn(folder.root);
  await mkdir(staging, { mode: 0o700 }).catch((error: unknown) => {
    if (!/^E(ACCES|PERM|ROFS)$/.test(systemCodeOf(error) ?? '')) throw error;
    throw new DotflameError('forbidden', 'The snapshots folder is read-only: serve a folder that you may write to.');
  });
  try {
    return await use(staging);
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}
