import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { readFileHead } from '../formats/contents.ts';
import { detect } from '../formats/detect.ts';
import { isPartByName } from '../formats/dtp/family.ts';
import { isSkipped } from './names.ts';
import { statParts, type Snapshot } from './snapshot.ts';

const refusal = 'Its name or its folder’s is not valid UTF-8, so it cannot be opened: rename it.';

const readable = (name: Buffer): string => name.toString(isUtf8(name) ? 'utf8' : 'latin1');

function snapshotsAt(folder: Buffer, name: Buffer, prefix: string): Snapshot[] {
  const [file, path] = [Buffer.concat([folder, Buffer.from(sep), name]), prefix + readable(name)];
  if (isSkipped(readable(name)) || isPartByName(path)) return [];
  try {
    const stats = lstatSync(file);
    if (stats.isDirectory()) return readdirSync(file, 'buffer').flatMap((each) => snapshotsAt(file, each, `${path}/`));
    if (!stats.isFile()) return [];
    const { format, isUnrelated } = detect(readFileHead(file), path);
    return isUnrelated ? [] : [{ format, refusal, path, file: readable(file), ...statParts([], [stats]) }];
  } catch {
    return [];
  }
}

/** The snapshots under names that no string can spell, and so no decoder can be given. They are shown as Latin-1. */
export const misnamedIn = (folder: string, prefix: string): Snapshot[] =>
  readdirSync(folder, 'buffer')
    .filter((name) => !isUtf8(name))
    .flatMap((name) => snapshotsAt(Buffer.from(folder), name, prefix));
