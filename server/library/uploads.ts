import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import type { UploadResult } from '../contract/schemas/library.ts';
import type { SnapshotFolder } from './folder.ts';
import { placeFamily } from './place-files.ts';
import { inspect, type Snapshot } from './snapshot.ts';

export { maxFileBytes } from '../formats/size-limits.ts';

/** The last segment of the name, made acceptable to every file system and not hidden. */
function safeFileName(name: string): string {
  const last = name.slice(name.search(/[^\\/]*$/));
  return (
    last
      .replace(/[\p{Cc}<>:"|?*]|^\.|[. ]$/gu, '_')
      .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, '_')
      .slice(-200) || '_'
  );
}

function reasonToSkip(snapshots: Snapshot[]): string | undefined {
  const [{ isFamily, archive, parts, refusal }] = snapshots;
  if (isFamily && !archive && parts.length === 1)
    return 'This is only the index of a family: add it together with its numbered parts.';
  return snapshots.every((snapshot) => snapshot.refusal) ? refusal : undefined;
}

/**
 * Gives `use` a temporary hidden folder inside the served one, so that a finished file can be placed without a copy.
 */
export async function withStaging<Result>(
  folder: SnapshotFolder,
  use: (staging: string) => Promise<Result>,
): Promise<Result> {
  const staging = await mkdtemp(join(folder.root, '.dotflame-')).catch((error: unknown) => {
    if (!/^E(ACCES|PERM|ROFS)$/.test(systemCodeOf(error) ?? '')) throw error;
    throw new DotflameError('forbidden', 'The snapshots folder is read-only: serve a folder that you may write to.');
  });
  try {
    return await use(staging);
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Moves a finished family into the folder and gives the paths of its snapshots. */
export async function adopt(folder: SnapshotFolder, parts: string[], wantedName: string): Promise<string[]> {
  const snapshots = await folder.inspect(placeFamily(parts, folder.root, wantedName));
  for (const snapshot of snapshots) folder.writes.markComplete(snapshot);
  return snapshots.map(({ path }) => path);
}

/** Nothing reaches the folder until every file has arrived whole, and nothing there is overwritten. */
export function receiveUpload(
  folder: SnapshotFolder,
  files: AsyncIterable<{ filename: string; file: Readable }>,
): Promise<UploadResult> {
  return withStaging(folder, async (staging) => {
    const names = new Set<string>();
    for await (const { filename, file } of files) {
      const name = safeFileName(filename);
      if (names.has(name))
        throw new DotflameError('usage', `Two of the files are named ${name}: add them one after the other.`);
      names.add(name);
      await pipeline(file, createWriteStream(join(staging, name), { flags: 'wx' }));
    }

    const result: UploadResult = { saved: [], skipped: [] };
    const handled = new Set<string>();
    for (const name of [...names].filter((each) => !/\.dtp\.(States?|DotSettings)$/i.test(each))) {
      const snapshots = await inspect(join(staging, name), name);
      const { file, parts } = snapshots[0];
      if (handled.has(file)) continue;
      handled.add(file);
      const familyName = file.slice(staging.length + 1);
      const reason = reasonToSkip(snapshots);
      if (reason) result.skipped.push({ name: familyName, reason });
      else result.saved.push(...(await adopt(folder, parts, familyName)));
    }
    return result;
  });
}
