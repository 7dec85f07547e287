import { LRUCache } from 'lru-cache';
import { createHash } from 'node:crypto';
import { existsSync, type Stats } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { systemCodeOf } from '../contract/errors.ts';
import { contentsOf, type Content } from '../formats/contents.ts';
import { detectByName } from '../formats/detect.ts';
import { indexMissing, indexOfPart, isPartByName } from '../formats/dtp/family.ts';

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
}

const knownContents = new LRUCache<string, Content[]>({ max: 50_000 });

function versionOf(stats: Stats[]): string {
  return createHash('sha256')
    .update(stats.map(({ size, mtimeMs }) => `${size}@${mtimeMs}`).join())
    .digest('base64url')
    .slice(0, 8);
}

async function contentsOfFile(file: string, stats: Stats): Promise<Content[]> {
  const key = `${file}\0${versionOf([stats])}`;
  try {
    const contents = knownContents.get(key) ?? (await contentsOf(file));
    knownContents.set(key, contents);
    return contents;
  } catch (error) {
    return [
      {
        ...detectByName(file),
        refusal: `The file cannot be read (${systemCodeOf(error)}): check its permissions, and that no program has locked it.`,
      },
    ];
  }
}

async function findParts(index: string): Promise<string[]> {
  const names = (await readdir(dirname(index))).filter((name) => indexOfPart(name) === basename(index));
  return names.sort().map((name) => join(dirname(index), name));
}

async function statParts(parts: string[]): Promise<Pick<Snapshot, 'parts' | 'sizeBytes' | 'modifiedMs' | 'version'>> {
  const stats = await Promise.all(parts.map((part) => stat(part)));
  return {
    parts,
    sizeBytes: stats.reduce((sum, { size }) => sum + size, 0),
    modifiedMs: stats.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
    version: versionOf(stats),
  };
}

export async function hasChanged({ parts, version }: Snapshot): Promise<boolean> {
  return (await statParts(parts).catch(() => undefined))?.version !== version;
}

/** The snapshots in a file. For a numbered part such as `x.dtp.0001`, that is the family `x.dtp`. */
export async function inspect(file: string, path: string): Promise<Snapshot[]> {
  const index = indexOfPart(file);
  if (index && existsSync(index)) {
    const family = await inspect(index, indexOfPart(path) ?? path);
    if (family[0]?.isFamily || isPartByName(file)) return family;
  } else if (index && isPartByName(file)) {
    return [
      {
        ...indexMissing(basename(index)),
        path: indexOfPart(path) ?? path,
        file: index,
        ...(await statParts(await findParts(index))),
      },
    ];
  }

  const stats = await stat(file);
  if (!stats.isFile()) return [];
  const contents = await contentsOfFile(file, stats);
  const hasParts = contents[0].isFamily && !contents[0].archive;
  const fileFacts = await statParts([file, ...(hasParts ? await findParts(file) : [])]);
  return contents.map((content) => ({
    ...content,
    path: contents.length > 1 ? `${path}/${content.member}` : path,
    file,
    ...fileFacts,
  }));
}
