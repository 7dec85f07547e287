import { existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import type { Snapshot } from './snapshot.ts';

/** The one snapshot that a path names, which may lead into an archive: `runs.zip/first.dtp`. */
export async function locate(
  base: string,
  path: string,
  inspect: (path: string) => Promise<Snapshot[]>,
): Promise<Snapshot | undefined> {
  const exists = (candidate: string): boolean => existsSync(resolve(base, candidate));
  if (!exists(path) && exists(`${path}.0000`)) return (await inspect(`${path}.0000`))[0];

  let onDisk = path;
  while (!exists(onDisk) && dirname(onDisk) !== onDisk) onDisk = dirname(onDisk);
  const found = await inspect(onDisk);
  const member = path.slice(onDisk.length + 1).replaceAll(sep, '/');
  if (onDisk !== path) return found.find((snapshot) => snapshot.member === member);
  const listed = found.filter(({ isInCase }) => !isInCase);
  if (listed.length < 2) return listed[0];
  const examples = found.slice(0, 5).map((snapshot) => snapshot.path);
  throw new DotflameError(
    'usage',
    `${path} holds ${found.length} snapshots: name one of them, such as ${examples.join(' or ')}.`,
  );
}
