import { createWriteStream, existsSync, lstatSync } from 'node:fs';
import { mkdir, utimes } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import type { UploadResult } from '../contract/schemas/library.ts';
import { indexOfPart } from '../formats/dtp/family.ts';
import { makePrivate } from '../platform/private-files.ts';
import { familiesCompletedBy, familyFilesOf, faultsOf } from './family-completion.ts';
import type { SnapshotFolder } from './folder.ts';
import { safeName } from './names.ts';
import { placeAll, placeFamily } from './place-files.ts';
import { inspect, type Snapshot } from './snapshot.ts';
import { withStaging } from './staging.ts';

export { maxFileBytes } from '../formats/size-limits.ts';

type SentFiles = AsyncIterable<{ fieldname?: string; filename: string; file: Readable }>;

/** What was sent under one name: a file, or some of a family's files. */
interface Arrival {
  name: string;
  snapshots: Snapshot[];
}

const isSidecar = (name: string): boolean => /\.dtp\.(States?|DotSettings)$/i.test(name);
const refused = (reason: string): DotflameError => new DotflameError('unreadable', reason);
const namesOf = (index: string, endings: string[]): string =>
  endings.map((ending) => basename(index) + ending).join(', ');

/** Each family gets a folder of its own, so that two names which are made alike cannot mix. */
async function stage(files: SentFiles, staging: string): Promise<Arrival[]> {
  const homes = new Map<string, string>();
  const staged = new Map<string, string>();
  for await (const { fieldname = '', filename: name, file } of files) {
    if (staged.has(name))
      throw new DotflameError('usage', `Two of the files are named ${name}: add them one after the other.`);
    const family = indexOfPart(name) ?? name;
    const home = homes.get(family) ?? join(staging, String(homes.size));
    const target = join(home, safeName(family) + name.slice(family.length));
    homes.set(family, home);
    staged.set(name, target);
    await mkdir(home, { recursive: true });
    await pipeline(file, createWriteStream(target, { flags: 'wx', mode: 0o600 }));
    // A form has no place for a file's date, so the page sends it in the field's name.
    const date = new Date(Number(/^file@(\d+)$/.exec(fieldname)?.[1]));
    if (date.getTime() < Date.now()) await utimes(target, date, date);
  }

  const arrivals = new Map<string, Arrival>();
  for (const [name, file] of staged) {
    const snapshots = await inspect(file, name);
    const isPart = snapshots[0].file !== file;
    arrivals.set(snapshots[0].file, { name: (isPart && indexOfPart(name)) || name, snapshots });
  }
  return [...arrivals.values()];
}

/** It need not exist yet. No step of it may be a link, which could lead outside. */
function targetFolderOf(root: string, subfolder: string): string {
  let target = root;
  for (const segment of subfolder.split('/').filter(Boolean)) {
    target = join(target, safeName(segment));
    if (lstatSync(target, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new DotflameError('usage', `A file or a link already has the name ${segment}: rename your folder.`);
  }
  return target;
}

/** Gives the index of the family that took the files, if one was waiting for them. */
async function completeFamily(index: string, target: string): Promise<string | undefined> {
  const added = familyFilesOf(index);
  const fitting = await familiesCompletedBy(index, target);
  if (fitting.length === 1) {
    const moves = [...added].map(([ending, file]): [string, string] => [file, fitting[0] + ending]);
    placeAll(moves.filter(([, to]) => !existsSync(to)).reverse());
    return fitting[0];
  }
  if (added.has('')) return undefined;
  const cause = fitting.length
    ? `they fit each of ${fitting.map((each) => basename(each)).join(' and ')}`
    : 'they fit no incomplete family of that name in the folder';
  throw refused(`These are numbered parts without their index, and ${cause}: add the whole family at once.`);
}

function checkNewFamily({ file, parts }: Snapshot): void {
  if (parts.length === 1) throw refused('This is only the index of a family: add it together with its numbered parts.');
  const misfits = faultsOf(familyFilesOf(file))?.misfits ?? [];
  if (misfits.length) {
    throw refused(
      `The index gives another size for ${namesOf(file, misfits)}, which is cut short or from another snapshot: copy the whole family again.`,
    );
  }
}

/** Puts an arrival into `target`. Gives its file there, and what its sender should know. */
async function place({ name, snapshots }: Arrival, target: string): Promise<{ file: string; notes: string[] }> {
  const [first] = snapshots;
  const hasIndex = existsSync(first.file);
  if (hasIndex && first.refusal && snapshots.every(({ refusal }) => refusal)) throw refused(first.refusal);
  const isFamily = !hasIndex || (first.isFamily && !first.archive);
  const completed = isFamily ? await completeFamily(first.file, target) : undefined;
  if (isFamily && !completed) checkNewFamily(first);
  await mkdir(target, { recursive: true });
  const file = completed ?? join(target, placeFamily(first.parts, target, basename(first.file)));

  const notes: string[] = [];
  if (completed) notes.push(`The files of ${name} joined the incomplete ${basename(file)}.`);
  else if (basename(file) !== name) {
    const cause = basename(file) === basename(first.file) ? 'does not suit every file system' : 'was taken';
    notes.push(`${name} is now ${basename(file)}, since its name ${cause}.`);
  }
  const missing = (isFamily && faultsOf(familyFilesOf(file))?.missing) || [];
  if (missing.length) notes.push(`${basename(file)} opens once you add ${namesOf(name, missing)}.`);
  return { file, notes };
}

/** Nothing reaches the folder until every file has arrived whole, and nothing there is overwritten. */
export function receiveUpload(folder: SnapshotFolder, files: SentFiles, subfolder = ''): Promise<UploadResult> {
  return withStaging(folder, async (staging) => {
    // On Windows the files take their permissions from this folder, and keep them when they are placed.
    const isPrivate = makePrivate(staging);
    const arrivals = await stage(files, staging);
    const target = targetFolderOf(folder.root, subfolder);
    const result: UploadResult = { saved: [], skipped: [], notes: [] };
    for (const arrival of arrivals) {
      if (isSidecar(arrival.name)) {
        result.notes.push(`${arrival.name} was left out: it holds dotTrace's own settings, and no profile.`);
        continue;
      }
      try {
        const { file, notes } = await place(arrival, target);
        result.saved.push(...(await folder.adopt(file)));
        result.notes.push(...notes);
      } catch (error) {
        result.skipped.push({ name: arrival.name, reason: toDotflameError(error).message });
      }
    }
    if (!isPrivate && result.saved.length)
      result.notes.push('Other users may be able to read what you added: this file system cannot keep it private.');
    return result;
  });
}
