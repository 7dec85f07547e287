import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ColumnStore } from '../analysis/support/kept-columns.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import { checksumOf } from './checksum.ts';

/** Keeps computed columns in a cache entry. One that is missing, damaged or from another version is computed again. */
export const columnFilesOf = (entry: string): ColumnStore => ({
  read(name) {
    try {
      const content = readFileSync(join(entry, `column-${name}`));
      const start = content.indexOf('\n') + 1;
      // A copy, since a column must start at a multiple of its width.
      const bytes = new Uint8Array(content.subarray(start));
      return content.toString('utf8', 0, start) === `${checksumOf(bytes)}\n` ? bytes.buffer : undefined;
    } catch {
      return undefined;
    }
  },
  write(name, { buffer, byteOffset, byteLength }) {
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    const parts = [`${checksumOf(bytes)}\n`, bytes];
    writeAtomically(join(entry, `column-${name}`), (draft) => writeFile(draft, parts)).catch(() => {});
  },
});
