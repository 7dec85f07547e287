import { existsSync, statfsSync, statSync } from 'node:fs';
import { DotflameError } from '../contract/errors.ts';
import { formatBytes } from '../contract/format.ts';

/** A recording of this size still opens. */
export const defaultMaxBytes = 1e9;
/** A pod is evicted for its use of the disk, at a limit that it cannot see. */
export const defaultFarMaxBytes = 250e6;
/** For all the recordings of a schedule. */
export const defaultMaxTotalBytes = 10e9;

/** For the buffered events and the rundown that follow a stop, and for the program, which may write to the same disk. */
const sparedBytes = 500e6;
const sparedShareOfSmallDisk = 0.25;

/** Why no more should be written into this folder, if that is so. */
export function describeFullDisk(folder: string): string | undefined {
  try {
    const { bavail, blocks, bsize } = statfsSync(folder);
    // Some network drives report no size.
    const isFull = blocks > 0 && bavail * bsize < Math.min(sparedBytes, sparedShareOfSmallDisk * blocks * bsize);
    return isFull ? `only ${formatBytes(bavail * bsize)} are free on its disk` : undefined;
  } catch {
    return existsSync(folder) ? undefined : 'its folder is gone';
  }
}

/** For a timer, in which an error would end the process. */
export function sizeIfThere(file: string): number | undefined {
  try {
    return statSync(file).size;
  } catch {
    return undefined;
  }
}

export function requireDiskRoom(folder: string): void {
  const full = describeFullDisk(folder);
  if (full)
    throw new DotflameError(
      'unreadable',
      `Nothing was recorded, because ${full}: make room, or choose another folder.`,
    );
}

/** A note, once a recording of this size must end. */
export function noteEndOfRoom(
  folder: string,
  sizeBytes: number,
  maxBytes = defaultMaxBytes,
  farRoom = Infinity,
): string | undefined {
  const cause =
    sizeBytes >= maxBytes
      ? `it had reached ${formatBytes(maxBytes)}; --max-size allows more`
      : sizeBytes >= farRoom
        ? 'it had taken a quarter of the room on the other machine; TMPDIR there can name a larger folder'
        : describeFullDisk(folder);
  return cause && `The recording was ended, because ${cause}.`;
}
