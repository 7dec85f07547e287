import { rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { defaultMaxTotalBytes, describeFullDisk } from '../capture/disk-room.ts';
import { formatBytes } from '../contract/format.ts';

/** What a schedule has written. It deletes only those files, and only if it was told how many recordings to keep. */
export class KeptRecordings {
  private recordings: string[][] = [];

  constructor(
    private readonly keep = Infinity,
    private readonly maxTotalBytes = defaultMaxTotalBytes,
  ) {}

  /** Takes the files of one recording, and gives the reason if there should be no more. */
  add(files: string[]): string | undefined {
    // With --overwrite, a name can be used again, and then belongs to the newer recording.
    const earlier = this.recordings.map((old) => old.filter((file) => !files.includes(file)));
    this.recordings = [...earlier.filter((old) => old.length), files];
    for (const old of this.recordings.splice(0, this.recordings.length - this.keep).flat())
      rmSync(old, { force: true });
    const sizes = this.recordings.flat().map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
    return totalBytes < this.maxTotalBytes
      ? describeFullDisk(dirname(files[0]))
      : `they take ${formatBytes(totalBytes)}; --max-total allows more, and --keep deletes the older ones`;
  }
}
