import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { writeAtomically } from './atomic-write.ts';
import { configFolder } from './user-folders.ts';

// A container's dump needs its runtime's debugging library, which may be installed nowhere here. The library is kept apart from the
// dump, so that no stranger's file brings code, and for that dump alone, so that no container has a say in another's results.

/** A core file starts with its threads' registers and the addresses of its memory. */
const identityBytes = 1 << 20;

const folder = (): string => join(configFolder(), 'debugging-libraries');
const hashOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

const linkOf = async (dump: string): Promise<string> =>
  join(folder(), hashOf(await buffer(createReadStream(dump, { end: identityBytes - 1 }))));

export async function keepLibrary(dump: string, library: Buffer): Promise<void> {
  const [name, link] = [`${hashOf(library)}.so`, await linkOf(dump)];
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  await writeAtomically(join(folder(), name), (draft) => writeFile(draft, library, { mode: 0o600 }));
  await rm(link, { force: true });
  await symlink(name, link);
}

/** For the helper that reads this dump. */
export async function libraryEnvironment(dump: string): Promise<Record<string, string>> {
  const link = await linkOf(dump).catch(() => '');
  // A helper that is confined could not remove its diagnostic port.
  return existsSync(link) ? { DOTFLAME_DUMP_LIBRARY: link, DOTNET_EnableDiagnostics: '0' } : {};
}
