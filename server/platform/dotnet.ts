import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { installed } from './installation.ts';

function usualFolders(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): string[] {
  const perUser = join(homedir(), '.dotnet');
  if (platform === 'win32') {
    const perUserInstall = env.LOCALAPPDATA ? [join(env.LOCALAPPDATA, 'Microsoft', 'dotnet')] : [];
    return [join(env.ProgramFiles ?? 'C:\\Program Files', 'dotnet'), ...perUserInstall, perUser];
  }
  if (platform === 'darwin') return ['/usr/local/share/dotnet', '/opt/homebrew/bin', '/usr/local/bin', perUser];
  return ['/usr/share/dotnet', '/usr/lib/dotnet', '/usr/lib64/dotnet', '/snap/bin', perUser];
}

/** DOTFLAME_DOTNET if it is set; else the first `dotnet` in PATH, DOTNET_ROOT or a usual folder. */
export function findDotnet(env = process.env, platform = process.platform): string | undefined {
  const folders = [...(env.PATH ?? '').split(delimiter), env.DOTNET_ROOT ?? '', ...usualFolders(platform, env)];
  const candidates = env.DOTFLAME_DOTNET
    ? [env.DOTFLAME_DOTNET]
    : folders.filter(Boolean).map((folder) => join(folder, platform === 'win32' ? 'dotnet.exe' : 'dotnet'));
  return candidates.find((path) => existsSync(path) && statSync(path).isFile());
}

export const runtimeMissing = (): DotflameError =>
  new DotflameError(
    'dotnet-missing',
    'This needs .NET 10 or later, which was not found: install the runtime from https://dot.net, or set DOTNET_ROOT to its folder.',
  );

/** What the .NET host prints when it is installed but has no runtime that fits. */
export const lacksRuntime = (stderr: string): boolean =>
  /must install or update \.NET|No frameworks were found|hostfxr|host[\\/]fxr/i.test(stderr);

/** The program and first argument that start the helper. */
export function helperCommand(): [string, string] {
  const dotnet = findDotnet();
  if (!dotnet) throw runtimeMissing();
  if (!existsSync(installed.helper)) {
    throw new DotflameError(
      'dotnet-missing',
      'The .NET helper has not been built: install the .NET 10 SDK from https://dot.net, then build or install dotflame again.',
    );
  }
  return [dotnet, installed.helper];
}
