import envPaths from 'env-paths';
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';

/** Shared by all checkouts, and safe to delete. */
export const toolCache = envPaths('dotflame-checks', { suffix: '' }).cache;

/**
 * Unpacks `name=version` packages from conda-forge, once, and returns their folder. Dependencies are not installed
 * and the folder is renamed afterwards, so this suits only self-contained programs.
 */
export async function condaPackages(packages: string[], platform?: string): Promise<string> {
  const folder = join(toolCache, [...packages, platform ?? process.arch].join('_').replaceAll('=', '-'));
  if (existsSync(folder)) return folder;
  const wanted = packages.join(' and ');
  if (!which.sync('micromamba', { nothrow: true })) {
    throw new DotflameError('usage', `This check fetches ${wanted} with micromamba, which is not on PATH: install it.`);
  }

  console.error(`Installing ${wanted}...`);
  await mkdir(toolCache, { recursive: true });
  // Installed into a draft and then renamed, so that an interrupted install is never taken for a complete one.
  const scratch = await mkdtemp(join(toolCache, 'draft-'));
  const draft = join(scratch, 'packages');
  try {
    const source = ['--override-channels', '--channel', 'conda-forge', ...(platform ? ['--platform', platform] : [])];
    const create = ['create', '--yes', '--quiet', '--no-deps', '--prefix', draft, ...source, ...packages];
    const { failed } = await execa('micromamba', create, { stdio: 'inherit', reject: false });
    if (failed) throw new DotflameError('usage', `micromamba could not install ${wanted}: see its message above.`);
    await rename(draft, folder).catch((error: unknown) => {
      // Another run may have finished first.
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return folder;
}
