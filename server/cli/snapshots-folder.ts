import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { DotflameError } from '../contract/errors.ts';
import { SnapshotFolder } from '../library/folder.ts';

/** The folder to use when none is named: the setting, else ./snapshots where there is one, else the current folder. */
export const defaultSnapshotsFolder = (): string =>
  process.env.DOTFLAME_SNAPSHOTS_DIR || (existsSync('snapshots') ? 'snapshots' : '.');

export async function openSnapshotsFolder(path = defaultSnapshotsFolder()): Promise<SnapshotFolder> {
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return SnapshotFolder.open(path);
  throw new DotflameError(
    'usage',
    `${path} is neither a folder nor a command: name the folder that holds your snapshots, or see dotflame --help.`,
  );
}
