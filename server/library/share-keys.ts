import envPaths from 'env-paths';
import { createHash, randomBytes } from 'node:crypto';
import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';

export interface ShareKeys {
  visitor: string;
  /** Behind a proxy every request comes from this machine, so there the local user needs a key too. */
  owner: string;
}

const newKey = (): string => randomBytes(24).toString('base64url');

/**
 * Loads the folder's keys, or creates them in a file that only this user can read. Each folder has its own, so a link
 * to one opens no other.
 */
export async function shareKeysOf(folderRoot: string, { replace = false } = {}): Promise<ShareKeys> {
  const configFolder = process.env.DOTFLAME_CONFIG_DIR || envPaths('dotflame', { suffix: '' }).config;
  const file = join(configFolder, `share-${createHash('sha256').update(folderRoot).digest('hex').slice(0, 16)}.key`);
  const stored = replace ? null : /^([\w-]{32})\n([\w-]{32})\n$/.exec(await readFile(file, 'utf8').catch(() => ''));
  const [visitor, owner] = stored?.slice(1) ?? [newKey(), newKey()];
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, '', { flag: 'a', mode: 0o600 });
    await chmod(file, 0o600);
    if (!stored) await writeFile(file, `${visitor}\n${owner}\n`);
  } catch (error) {
    throw new DotflameError(
      'usage',
      `The share key cannot be kept in ${configFolder} (${systemCodeOf(error)}): set DOTFLAME_CONFIG_DIR to a folder that you may write to.`,
    );
  }
  return { visitor, owner };
}
