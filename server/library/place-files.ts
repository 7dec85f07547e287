import { constants, copyFileSync, linkSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf } from '../contract/errors.ts';
import { indexOfPart } from '../formats/dtp/family.ts';
import { numberedName } from './names.ts';

/** Links or copies instead of renaming, because a rename would overwrite an existing `target`. */
function placeWithoutOverwriting(source: string, target: string): void {
  try {
    linkSync(source, target);
  } catch (error) {
    if (systemCodeOf(error) === 'EEXIST') throw error;
    // Some file systems have no hard links.
    copyFileSync(source, target, constants.COPYFILE_EXCL);
  }
}

/** `name`, or `x (2).dtp` where `x.dtp` or one of its parts exists. Case is ignored, as Windows and macOS ignore it. */
function freeName(folder: string, name: string): string {
  const taken = new Set(readdirSync(folder).flatMap((each) => [each.toLowerCase(), indexOfPart(each)?.toLowerCase()]));
  let candidate = name;
  for (let copy = 2; taken.has(candidate.toLowerCase()); copy++) candidate = numberedName(name, copy);
  return candidate;
}

/** All or nothing, in the given order. */
export function placeAll(moves: [source: string, target: string][]): void {
  const placed: string[] = [];
  try {
    for (const [source, target] of moves) {
      placeWithoutOverwriting(source, target);
      placed.push(target);
    }
  } catch (error) {
    for (const target of placed) rmSync(target, { force: true });
    throw error;
  }
}

/** Puts a finished file, with its numbered parts, into `folder` under a free name, which it returns. */
export function placeFamily([index, ...parts]: string[], folder: string, wantedName: string): string {
  const name = freeName(folder, wantedName);
  // The index goes last, so that nobody finds a family without its parts.
  placeAll([...parts, index].map((source) => [source, join(folder, name + source.slice(index.length))]));
  return name;
}
