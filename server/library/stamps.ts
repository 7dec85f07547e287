import type { Stats } from 'node:fs';

/** A program can set a file's size and date, as `cp -p` does, but not its inode or the time of its last change. */
export const stampOf = ({ size, mtimeMs, ctimeMs, ino }: Stats): string => `${size}@${mtimeMs}@${ctimeMs}@${ino}`;

/**
 * Changes when a name in the folder comes, goes or is given to another file. Undefined just after a change, since a
 * second one within the same tick of the file system's clock would not show. FAT's tick is two seconds.
 */
export function folderStampOf(stats: Stats): string | undefined {
  const tickMs = stats.mtimeMs % 1000 === 0 ? 2000 : 50;
  return Math.abs(Date.now() - stats.mtimeMs) > tickMs ? stampOf(stats) : undefined;
}
