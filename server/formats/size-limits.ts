import { DotflameError } from '../contract/errors.ts';
import { formatBytes } from '../contract/format.ts';

export const maxFileBytes = 32e9;
export const maxArchiveEntries = 10_000;

export function checkFileSize(sizeBytes: number): void {
  if (sizeBytes <= maxFileBytes) return;
  throw new DotflameError(
    'unreadable',
    `The snapshot has ${formatBytes(sizeBytes)}, above the limit of ${formatBytes(maxFileBytes)}: record for a shorter time.`,
  );
}

/** Real snapshots pack at up to about 50 to 1. Far beyond that, an archive is built to fill the disk. */
export function checkUnpackedSize(unpackedBytes: number, packedBytes: number): void {
  checkFileSize(unpackedBytes);
  if (unpackedBytes <= Math.max(256e6, 250 * packedBytes)) return;
  throw new DotflameError(
    'unreadable',
    'The archive unpacks to more than 250 times its size, above the limit: if you trust it, unpack it yourself.',
  );
}
