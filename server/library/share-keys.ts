import { createHash, randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { makePrivate } from '../platform/private-files.ts';
import { configFolder } from '../platform/user-folders.ts';

export interface ShareKeys {
  visitor: string;
  /** What comes through a tunnel looks like the local user, who therefore needs a key too. */
  owner: string;
}

const newKey = (): string => randomBytes(24).toString('base64url');

/** Each folder has its own keys, so a link to one opens no other. */
const keyFileOf = (folderRoot: string): string =>
  join(configFolder(), `share-${createHash('sha256').update(folderRoot).digest('hex').slice(0, 16)}.key`);

export const newShareKeys = (): ShareKeys => ({ visitor: newKey(), owner: newKey() });

export async function keptShareKeys(folderRoot: string): Promise<ShareKeys | undefined> {
  const stored = /^([\w-]{32})\n([\w-]{32})\n$/.exec(await readFile(keyFileOf(folderRoot), 'utf8').catch(() => ''));
  return stored ? { visitor: stored[1], owner: stored[2] } : undefined;
}

/** For the user alone. */
export async function keepShareKeys(folderRoot: string, keys: ShareKeys): Promise<void> {
  const file = keyFileOf(folderRoot);
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, '', { flag: 'a', mode: 0o600 });
    if (!makePrivate(file)) throw new Error('The file stays open to others.');
    if (!isDeepStrictEqual(await keptShareKeys(folderRoot), keys))
      await writeFile(file, `${keys.visitor}\n${keys.owner}\n`);
  } catch (error) {
    throw new DotflameError(
      'usage',
      `The share key cannot be kept in ${configFolder()} (${systemCodeOf(error) ?? 'others could read it'}): set DOTFLAME_CONFIG_DIR to a folder of your own.`,
    );
  }
}
