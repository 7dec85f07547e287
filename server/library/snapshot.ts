import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { detect, headBytes, type Detection } from '../decoders/detect.ts';

export interface Snapshot extends Detection {
  /** What the user calls it: relative to the folder, or as typed on the command line. */
  path: string;
  /** Absolute. For a family, its index. */
  file: string;
  /** Every file that a decode reads, `file` first. */
  parts: string[];
  sizeBytes: number;
  modifiedMs: number;
  /** Covers the size and date of every part. */
  version: string;
}

const partSuffix = /\.\d{4}$/;

export const indexOfPart = (name: string): string | undefined =>
  partSuffix.test(name) ? name.replace(partSuffix, '') : undefined;

async function readHead(file: string): Promise<Buffer> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(headBytes), 0, headBytes, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

async function partsBeside(index: string): Promise<string[]> {
  const names = (await readdir(dirname(index))).filter((name) => indexOfPart(name) === basename(index));
  return names.sort().map((name) => join(dirname(index), name));
}

function versionOf(stats: Stats[]): string {
  return createHash('sha256')
    .update(stats.map(({ size, mtimeMs }) => `${size}@${mtimeMs}`).join())
    .digest('base64url')
    .slice(0, 8);
}

/** Undefined when the file is no snapshot. */
export async function inspect(file: string, path: string): Promise<Snapshot | undefined> {
  if (!(await stat(file)).isFile()) return undefined;
  const detection = detect(await readHead(file));
  if (!detection) return undefined;
  const parts = [file, ...(detection.isFamily ? await partsBeside(file) : [])];
  const stats = await Promise.all(parts.map((part) => stat(part)));
  return {
    ...detection,
    path,
    file,
    parts,
    sizeBytes: stats.reduce((sum, { size }) => sum + size, 0),
    modifiedMs: Math.max(...stats.map(({ mtimeMs }) => mtimeMs)),
    version: versionOf(stats),
  };
}
