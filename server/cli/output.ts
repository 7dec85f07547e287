import { createWriteStream, existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { inspect } from '../library/snapshot.ts';
import { writeAtomically } from '../platform/atomic-write.ts';
import type { ResultOf } from '../queries/run.ts';
import { exitingOnSignals } from './interrupts.ts';

type Chunks = ResultOf<'export'>;

async function refuseSnapshotAsOutput(file: string): Promise<void> {
  const found = existsSync(file) ? await inspect(resolve(file), file) : [];
  if (found.some(({ isUnrelated, sizeBytes }) => !isUnrelated && sizeBytes > 0)) {
    throw new DotflameError(
      'usage',
      `${file} is a snapshot, and dotflame never overwrites one: choose another name for --out.`,
    );
  }
}

/** The file appears whole or not at all. A device or a pipe, such as /dev/null, is written in place. */
async function writeFileWhole(chunks: Chunks, file: string): Promise<void> {
  if (existsSync(file) && !(await stat(file)).isFile()) return pipeline(chunks, createWriteStream(file));
  // Renaming over a link would replace the link, not the file that it names.
  const target = existsSync(file) ? await realpath(file) : file;
  await exitingOnSignals(() => writeAtomically(target, (draft) => pipeline(chunks, createWriteStream(draft))));
}

export async function writeOutput(chunks: Chunks, file = '-'): Promise<void> {
  if (file === '-') return pipeline(chunks, process.stdout, { end: false });
  await refuseSnapshotAsOutput(file);
  await writeFileWhole(chunks, file).catch((error: unknown) => {
    const code = systemCodeOf(error) ?? '';
    if (!/^E(NOENT|ACCES|PERM|ROFS|ISDIR|NOTDIR)$/.test(code)) throw error;
    throw new DotflameError(
      'usage',
      `${file} cannot be written (${code}): choose a file in a folder that you may write to.`,
    );
  });
}
