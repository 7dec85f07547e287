import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ColumnStore } from '../analysis/support/kept-columns.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import { withChecksum, withoutChecksum } from './checksum.ts';

/** Keeps computed columns in a cache entry. One that is missing, damaged or from another version is computed again. */
export const columnFilesOf = (entry: string): ColumnStore => ({
  read(name) {
    try {
      const content = withoutChecksum(readFileSync(join(entry, `column-${name}`)));
      // A copy, since a column must start at a multiple of its width.
      return content && new Uint8Array(content).buffer;
    } catch {
      return undefined;
    }
  },
  write(name, { buffer, byteOffset, byteLength }) {
    const parts = withChecksum(new Uint8Array(buffer, byteOffset, byteLength));
    writeAtomically(join(entry, `column-${name}`), (draft) => writeFile(draft, parts)).catch(() => {});
  },
});
