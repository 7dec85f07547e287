import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { packageRoot, type Versions } from '../platform/installation.ts';

const notSource = /\.test\.ts$|[\\/](bin|obj|testing|tasks)[\\/]/;

export const readerSources = ['helper-dotnet/Readers', 'helper-dotnet/Directory.Build.props'];

/** All that can change what a decoder writes. The lint rules keep formats/ from importing anything else that could. */
const decoderSources = [
  'server/formats',
  'server/model',
  'server/dotnet',
  'server/contract/format.ts',
  'server/contract/place.ts',
  ...readerSources,
];

export async function hashSources(paths: string[], root = packageRoot): Promise<string> {
  const hash = createHash('sha256');
  for (const path of paths.map((each) => join(root, each))) {
    const isFolder = (await stat(path)).isDirectory();
    const files = isFolder ? (await readdir(path, { recursive: true })).sort().map((name) => join(path, name)) : [path];
    for (const file of files) {
      const name = relative(root, file);
      if (notSource.test(name) || !(await stat(file)).isFile()) continue;
      hash.update(name).update(await readFile(file));
    }
  }
  return hash.digest('hex');
}

export const computeVersions = async (root = packageRoot): Promise<Versions> => ({
  decoder: await hashSources(decoderSources, root),
  analysis: await hashSources(['server'], root),
});
