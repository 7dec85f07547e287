import { existsSync } from 'node:fs';

/** The folder to use when none is named: the setting, else ./snapshots where there is one, else the current folder. */
export const defaultSnapshotsFolder = (): string =>
  process.env.DOTFLAME_SNAPSHOTS_DIR || (existsSync('snapshots') ? 'snapshots' : '.');
