import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

function findPackageRoot(): string {
  let folder = import.meta.dirname;
  // The one in dist/server only tells Node what kind of modules those are.
  const isRoot = (): boolean => existsSync(join(folder, 'package.json')) && !folder.endsWith(join('dist', 'server'));
  while (!isRoot() && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

/** The same folder whether this runs from source, from the bundle or from an installed package. */
export const packageRoot = findPackageRoot();

const built = (...segments: string[]): string => join(packageRoot, 'dist', ...segments);

export const installed = {
  command: built('server', 'dotflame.js'),
  queryWorker: built('server', 'workers', 'query-worker.mjs'),
  textDecoder: built('server', 'workers', 'text-decoder.mjs'),
  merger: built('server', 'workers', 'merger.mjs'),
  versions: built('server', 'versions.json'),
  helper: built('helper', 'dotflame-helper.dll'),
  /** It is there only in a checkout that was built on this kind of system. It would be a third of the package. */
  precompiledHelper: built('helper', `${process.platform}-${process.arch}`, 'dotflame-helper.dll'),
  /** Makes the helper into one file for another machine. */
  portableProject: built('helper', 'portable'),
  page: built('web'),
  offlineViewer: built('web', 'offline'),
};

/** Hashes of the source code. They are part of cache keys, so new code never reads what older code cached. */
export interface Versions {
  decoder: string;
  analysis: string;
}

export const readVersions = (): Versions => JSON.parse(readFileSync(installed.versions, 'utf8')) as Versions;

export const packageVersion = (): string =>
  (JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string }).version;
