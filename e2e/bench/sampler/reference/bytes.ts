import { readSync } from 'node:fs';

export function readAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

/** Exact for any address in user space. */
export const wordAt = (bytes: Buffer, offset: number): number =>
  bytes.readUInt32LE(offset) + 2 ** 32 * bytes.readUInt32LE(offset + 4);
