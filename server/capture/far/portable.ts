import { execa } from 'execa';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DotflameError } from '../../contract/errors.ts';
import { writeAtomically } from '../../platform/atomic-write.ts';
import { recordersFolder } from '../../platform/user-folders.ts';
import { findDotnet, helperCommand } from '../../platform/dotnet.ts';
import { installed } from '../../platform/installation.ts';
import { makePrivate } from '../../platform/private-files.ts';

export const portableName = 'dotflame-recorder';
const helperFolder = dirname(installed.helper);
const ingredients = [
  'dotflame-helper.dll',
  'Dotflame.Recorder.dll',
  'Dotflame.Readers.dll',
  'portable/Portable.csproj',
];

async function build(system: string, file: string): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'dotflame-'));
  try {
    await cp(installed.portableProject, scratch, { recursive: true });
    // No settings of the folders above may reach into it.
    const properties = ['ImportDirectoryBuildProps', 'ImportDirectoryBuildTargets', 'ImportDirectoryPackagesProps'];
    const { failed, all = '' } = await execa(
      findDotnet('sdk') ?? 'dotnet',
      ['publish', '-c', 'Release', '-r', system, '-o', 'out', '--disable-build-servers', '-v', 'quiet'].concat(
        properties.map((name) => `-p:${name}=false`),
      ),
      {
        ...{ cwd: scratch, reject: false, all: true, stdin: 'ignore', windowsHide: true },
        env: { HelperFolder: helperFolder, DOTNET_NOLOGO: '1', DOTNET_CLI_TELEMETRY_OPTOUT: '1' },
      } as const,
    );
    if (failed)
      throw new DotflameError(
        'dotnet-missing',
        `The recorder for ${system} could not be built (${/error [^[\r\n]*/.exec(all)?.[0].trim() ?? 'no SDK answered'}): that needs the .NET 10 SDK and, once, NuGet.`,
      );
    await writeAtomically(file, (draft) => cp(join(scratch, 'out', portableName), draft));
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The file of the self-contained recorder for a system such as linux-musl-arm64. It is built once for each version of the helper. */
export async function portableRecorder(system: string, onStatus: (status: string) => void): Promise<string> {
  helperCommand();
  const hash = createHash('sha256');
  for (const name of ingredients) hash.update(await readFile(join(helperFolder, name)));
  const folder = recordersFolder();
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // What lies here runs on the user's servers.
  if (!makePrivate(folder))
    throw new DotflameError(
      'usage',
      `${folder} cannot be closed to other users: set DOTFLAME_CACHE_DIR to a folder of yours.`,
    );
  const file = join(folder, `${system}.${hash.digest('hex').slice(0, 16)}`);
  if (!existsSync(file)) {
    onStatus(`Building the recorder for ${system}, which takes about a minute, once.`);
    for (const name of await readdir(folder))
      if (name.startsWith(`${system}.`)) await rm(join(folder, name), { force: true });
    await build(system, file);
  }
  return file;
}
