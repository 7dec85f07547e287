import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { safeName } from './file-name.ts';

// A launch writes OUTPUT.nettrace for one process, and OUTPUT~LABEL.nettrace for each other, all with one date.

const copyingMs = 500;

export interface LaunchFile {
  name: string;
  /** Empty for the output itself. */
  label: string;
}

/** `Sorting.Quick` and `Quick` fit a benchmark's whole name. */
export const fitsLabel = (label: string, wanted: string): boolean =>
  `.${label.toLowerCase()}`.endsWith(`.${safeName(wanted).toLowerCase()}`);

export const fileBeside = (file: string, label: string): string =>
  join(dirname(file), `${basename(file, extname(file))}~${label}${extname(file)}`);

/** The recordings of the launch that wrote `file`, with the output first. Empty if it is alone. */
export function filesOfLaunch(file: string): LaunchFile[] {
  const dateOf = (name: string): number | undefined =>
    statSync(join(dirname(file), name), { throwIfNoEntry: false })?.mtimeMs;
  // A path may lead into an archive, as to a capture of a case.
  const date = (extname(file) === '.nettrace' && existsSync(file) && dateOf(basename(file))) || 0;
  if (!date) return [];
  const [names, own] = [readdirSync(dirname(file)), basename(file, '.nettrace')];
  function ofOutput(output: string): LaunchFile[] {
    // What an earlier launch has left is older than the output, while a copy of each may be a little newer.
    const sinceMs = (dateOf(`${output}.nettrace`) ?? 0) - copyingMs;
    return names.flatMap((name) => {
      const ending = name.startsWith(output) && /^(?:~([^~]+))?\.nettrace$/.exec(name.slice(output.length));
      return ending && Math.min(date, dateOf(name) ?? 0) >= sinceMs ? { name, label: ending.at(1) ?? '' } : [];
    });
  }
  // No label has a ~, but an output's name may.
  const files = [own, own.replace(/~[^~]*$/, '')].map(ofOutput).find(({ length }) => length > 1) ?? [];
  return files.sort((a, b) => a.label.localeCompare(b.label, 'en'));
}
