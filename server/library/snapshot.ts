import { LRUCache } from 'lru-cache';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { hasEvents } from '../contract/event-formats.ts';
import { contentsOf, readFileHead, type Content } from '../formats/contents.ts';
import { detectByName } from '../formats/detect.ts';
import { indexMissing, indexOfPart, isPartByName, mayBePointer, pointerAsPart } from '../formats/dtp/family.ts';
import { stampOf } from './stamps.ts';

// The file system is asked synchronously here: for many small calls, promises cost several times the calls themselves.

export interface Snapshot extends Content {
  /** The path that the user sees. For one of several snapshots in an archive it is `archive.zip/member`. */
  path: string;
  /** The absolute path on disk. For a family, that of its index file. */
  file: string;
  /** Every file that a decode reads. */
  parts: string[];
  sizeBytes: number;
  modifiedMs: number;
  /** A hash of the size and modification time of every part. */
  version: string;
  /** Changes whenever a part is written or replaced. Whatever is remembered about the content goes by this. */
  revision: string;
  /** The snapshots that it merges, if it is not a file's. */
  members?: Snapshot[];
}

type Measures = Pick<Snapshot, 'parts' | 'sizeBytes' | 'modifiedMs' | 'version' | 'revision'>;

const knownContents = new LRUCache<string, Content[]>({ max: 100_000 });

export const hashOf = (texts: string[], length: number): string =>
  createHash('sha256').update(texts.join()).digest('base64url').slice(0, length);

export function statParts(parts: string[], stats: Stats[] = parts.map((part) => statSync(part))): Measures {
  return {
    parts,
    sizeBytes: stats.reduce((sum, { size }) => sum + size, 0),
    modifiedMs: stats.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
    version: hashOf(
      stats.map(({ size, mtimeMs }) => `${size}@${mtimeMs}`),
      8,
    ),
    revision: hashOf(stats.map(stampOf), 16),
  };
}

/** The same trace with all its events: a decode and a cache entry of its own, so that only the Events view pays for them. */
export function withEvents(snapshot: Snapshot, listsEvents: Snapshot['listsEvents'] = 'events'): Snapshot {
  if (snapshot.members) throw new DotflameError('usage', 'Merged snapshots have no list of events: open one of them.');
  if (!snapshot.refusal && !hasEvents(snapshot.format))
    throw new DotflameError('usage', 'This snapshot has no events: open a .nettrace file.');
  return { ...snapshot, listsEvents };
}

export function hasChanged({ parts, revision }: Snapshot): boolean {
  try {
    return statParts(parts).revision !== revision;
  } catch {
    return true;
  }
}

const unreadable = (error: unknown): string =>
  `The file cannot be read (${systemCodeOf(error)}): check its permissions, and that no program has locked it.`;

async function contentsOfFile(file: string, stats: Stats): Promise<Content[]> {
  const key = `${file}\0${stampOf(stats)}`;
  try {
    const contents = knownContents.get(key) ?? (await contentsOf(file));
    knownContents.set(key, contents);
    return contents;
  } catch (error) {
    return [{ ...detectByName(file), refusal: unreadable(error) }];
  }
}

function refusalOfPart(part: string, { size }: Stats): string | undefined {
  try {
    return mayBePointer(size) ? pointerAsPart(basename(part), readFileHead(part)) : undefined;
  } catch (error) {
    return unreadable(error);
  }
}

export function findParts(index: string): string[] {
  const [folder, indexName] = [dirname(index), basename(index)];
  const names = readdirSync(folder).filter((name) => name.startsWith(indexName) && indexOfPart(name) === indexName);
  return names.sort().map((name) => join(folder, name));
}

/** The snapshots in a file. A numbered part gives its family, under the family's path. */
export async function inspect(file: string, path: string, partsOf = findParts): Promise<Snapshot[]> {
  const index = indexOfPart(file);
  if (index && existsSync(index)) {
    const family = await inspect(index, indexOfPart(path) ?? path, partsOf);
    if (family[0]?.isFamily || isPartByName(file)) return family;
  } else if (index && isPartByName(file)) {
    return [
      { ...indexMissing(basename(index)), path: indexOfPart(path) ?? path, file: index, ...statParts(partsOf(index)) },
    ];
  }

  const fileStats = statSync(file);
  if (!fileStats.isFile()) return [];
  const contents = await contentsOfFile(file, fileStats);
  const numbered = contents[0].isFamily && !contents[0].archive ? partsOf(file) : [];
  const stats = numbered.map((part) => statSync(part));
  const refusal = numbered.map((part, at) => refusalOfPart(part, stats[at])).find(Boolean);
  const fileFacts = statParts([file, ...numbered], [fileStats, ...stats]);
  return contents.map((content) => ({
    ...content,
    ...(refusal && { refusal }),
    path: (content.isInCase ?? contents.length > 1) ? `${path}/${content.member}` : path,
    file,
    ...fileFacts,
  }));
}
