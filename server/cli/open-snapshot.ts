import { realpath } from 'node:fs/promises';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import { formatShare } from '../contract/format.ts';
import { nameMerged, splitMerged } from '../contract/merged.ts';
import { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import { locate } from '../library/locate.ts';
import { findMerged } from '../library/merged.ts';
import { inspect, type Snapshot } from '../library/snapshot.ts';
import { loadDataset } from '../library/stored-dataset.ts';
import { exitingOnSignals } from './interrupts.ts';
import { showStatus } from './terminal.ts';

type Dataset = ReturnType<typeof loadDataset>;

async function findSnapshot(path: string): Promise<Snapshot> {
  const snapshot = await locate('.', path, (onDisk) =>
    realpath(onDisk)
      .then((file) => inspect(file, onDisk))
      .catch(() => []),
  );
  if (!snapshot && splitMerged(path).length > 1) return findMerged(path, findSnapshot);
  if (!snapshot)
    throw new DotflameError(
      'not-found',
      `There is no snapshot file at ${path}: check the path, and name a file rather than a folder.`,
    );
  return snapshot;
}

/** Decodes through the same cache as the dashboard. A caller that handles signals itself can have it go on. */
export async function openSnapshot(path: string, exitsOnSignals = true): Promise<Dataset> {
  const snapshot = await findSnapshot(path);
  const decodes = new Decodes(new Cache());
  const ticker = setInterval(
    () => showStatus(`Decoding ${nameMerged(path)}: ${formatShare(decodes.stateOf(snapshot).progress ?? 1)}`),
    300,
  );
  try {
    const load = (): Promise<Dataset> => decodes.withEntries([snapshot], ([entry]) => loadDataset(entry));
    // The decoder must have stopped writing before its draft is removed.
    return await (exitsOnSignals ? exitingOnSignals(load, () => decodes.close()) : load());
  } catch (error) {
    const { code, message } = toDotflameError(error);
    throw new DotflameError(code, `${nameMerged(path)}: ${message}`);
  } finally {
    clearInterval(ticker);
    showStatus('');
  }
}
