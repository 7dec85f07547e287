import { readFileSync, statSync } from 'node:fs';
import { toHead } from '../detect.ts';
import { dtp } from './format.ts';

const [headerBytes, entryBytes] = [10, 14];
const maxIndexBytes = 16e6;

/** The size that a family's index gives each part, by its ending, such as `.0001`. Undefined if it is no sound index. */
export function readPartSizes(index: string): Map<string, number> | undefined {
  if (statSync(index).size > maxIndexBytes) return undefined;
  const bytes = readFileSync(index);
  if (bytes.length < headerBytes || !dtp.isFamily?.(toHead(bytes))) return undefined;
  const tableEnd = headerBytes + entryBytes * bytes.readUInt32LE(6);
  if (tableEnd > bytes.length) return undefined;
  const sizes = new Map<string, number>();
  for (let at = headerBytes; at < tableEnd; at += entryBytes) {
    const ending = `.${String(bytes.readUInt16LE(at + 12)).padStart(4, '0')}`;
    sizes.set(ending, (sizes.get(ending) ?? 0) + Number(bytes.readBigUInt64LE(at + 4)));
  }
  return sizes;
}
