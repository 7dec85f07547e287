import { createHash } from 'node:crypto';
import { readdirSync, statSync, type Dirent } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { DotflameError } from '../contract/errors.ts';

// They are kept in the environment, which query workers, decoders and the recorder all inherit.
const variables = { symbols: 'DOTFLAME_SYMBOLS', source: 'DOTFLAME_SOURCE' };
const mostSymbolEntries = 500_000;

export const foldersOf = (kind: keyof typeof variables): string[] =>
  (process.env[variables[kind]] ?? '').split(delimiter).filter(Boolean);

export function addFolder(kind: keyof typeof variables, path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new DotflameError('usage', `${path} is not a folder: correct --${kind}.`);
  process.env[variables[kind]] = [...new Set([...foldersOf(kind), resolve(path)])].join(delimiter);
}

export const sharesSource = (): boolean => process.env.DOTFLAME_SHARE_SOURCE === '1';

export function shareSource(): void {
  process.env.DOTFLAME_SHARE_SOURCE = '1';
}

/** Changes when a decode could find other PDBs or runtimes. It is empty without folders of symbols. */
export function stampSymbols(): string {
  const folders = foldersOf('symbols');
  if (!folders.length) return '';
  const hash = createHash('sha256');
  for (let count = 0, folder; (folder = folders.pop());) {
    for (const entry of listOrNothing(folder)) {
      if (++count > mostSymbolEntries)
        throw new DotflameError('usage', "--symbols holds more than 500,000 files: name the build's output folder.");
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)) folders.push(path);
      const stats = /\.(pdb|dll|exe|so|dylib)$/i.test(entry.name) && statSync(path, { throwIfNoEntry: false });
      if (stats) hash.update(`${path} ${stats.size} ${stats.mtimeMs}\n`);
    }
  }
  return hash.digest('hex');
}

function listOrNothing(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
