import { realpath } from 'node:fs/promises';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { formatShare } from '../contract/format.ts';
import { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import { inspect, type Snapshot } from '../library/snapshot.ts';
import { loadProfile } from '../library/stored-profile.ts';
import type { Profile } from '../profile/profile.ts';
import { showStatus } from './terminal.ts';

async function findSnapshot(path: string): Promise<Snapshot> {
  const snapshot = await realpath(path)
    .then((file) => inspect(file, path))
    .catch((error: unknown) => {
      throw new DotflameError(
        'not-found',
        `${path} cannot be read (${systemCodeOf(error)}): check the path and its permissions.`,
      );
    });
  if (!snapshot)
    throw new DotflameError(
      'unreadable',
      `${path} is not a snapshot that dotflame knows: give it a .dtp or .nettrace file.`,
    );
  return snapshot;
}

/** Decodes through the same cache as the dashboard. */
export async function openSnapshot(path: string): Promise<Profile> {
  const snapshot = await findSnapshot(path);
  const decodes = new Decodes(new Cache());
  const ticker = setInterval(
    () => showStatus(`Decoding ${path}: ${formatShare(decodes.stateOf(snapshot).progress ?? 1)}`),
    300,
  );
  try {
    return loadProfile(await decodes.ensure(snapshot));
  } finally {
    clearInterval(ticker);
    showStatus('');
  }
}
