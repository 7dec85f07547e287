import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync, lstatSync, readdirSync } from 'node:fs';
import { copyFile, link, mkdtemp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { toDotflameError } from '../contract/errors.ts';
import { decode } from '../formats/decode.ts';
import { indexOfPart } from '../formats/dtp/family.ts';
import { readPartSizes } from '../formats/dtp/part-sizes.ts';
import { unnumberedName } from './names.ts';
import { findParts } from './snapshot.ts';

/** A family's files by what follows the index's name: `.0001` for a part, and nothing for the index. */
export type FamilyFiles = Map<string, string>;

export function familyFilesOf(index: string): FamilyFiles {
  const files = [...(existsSync(index) ? [index] : []), ...findParts(index)];
  return new Map(files.map((file) => [file.slice(index.length), file]));
}

const sizeOf = (file: string): number => lstatSync(file).size;

/** Endings, as the index sees them. Undefined without an index that can be read. */
export function faultsOf(files: FamilyFiles): { missing: string[]; misfits: string[] } | undefined {
  const index = files.get('');
  const sizes = index === undefined ? undefined : readPartSizes(index);
  return (
    sizes && {
      missing: [...sizes.keys()].filter((ending) => !files.has(ending)),
      misfits: [...files]
        .filter(([ending, file]) => sizes.has(ending) && sizes.get(ending) !== sizeOf(file))
        .map(([ending]) => ending),
    }
  );
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** Two snapshots of one program can have parts of the same sizes. The decoder checks each part against the others. */
async function isDecodable(files: FamilyFiles, scratch: string): Promise<boolean> {
  const trial = await mkdtemp(join(scratch, 'trial-'));
  const index = join(trial, 'family.dtp');
  for (const [ending, file] of files)
    await link(file, index + ending).catch(() => copyFile(file, index + ending, constants.COPYFILE_FICLONE));
  try {
    await decode(index, { format: 'dtp' }, trial, {});
    return true;
  } catch (error) {
    if (toDotflameError(error).code === 'unreadable') return false;
    throw error;
  }
}

async function completes(added: FamilyFiles, present: FamilyFiles, scratch: string): Promise<boolean> {
  const together = new Map([...added, ...present]);
  if (![...present.values()].every((file) => lstatSync(file).isFile())) return false;
  const faults = faultsOf(together);
  if (!faults || faults.misfits.length || together.size === present.size) return false;
  if (faultsOf(present)?.missing.length === 0) return false;
  for (const [ending, file] of added) {
    const twin = present.get(ending);
    if (twin && (await hashOf(twin)) !== (await hashOf(file))) return false;
  }
  return faults.missing.length > 0 || together.size === added.size || isDecodable(together, scratch);
}

/** The indexes of the incomplete families in `folder` that the files beside `addedIndex` fit, under its name or a numbered one. */
export async function familiesCompletedBy(addedIndex: string, folder: string): Promise<string[]> {
  const wanted = basename(addedIndex);
  const names = new Set((existsSync(folder) ? readdirSync(folder) : []).map((name) => indexOfPart(name) ?? name));
  const added = familyFilesOf(addedIndex);
  const fitting: string[] = [];
  for (const name of [...names].filter((each) => each === wanted || unnumberedName(each) === wanted)) {
    const index = join(folder, name);
    if (await completes(added, familyFilesOf(index), dirname(addedIndex))) fitting.push(index);
  }
  return fitting;
}
