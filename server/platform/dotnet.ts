import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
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

const leastMajorVersion = 10;
const versionFolders = { runtime: join('shared', 'Microsoft.NETCore.App'), sdk: 'sdk' };
type Need = keyof typeof versionFolders;

/** A shim, such as snap's or Homebrew's, has no runtimes beside it to judge it by. */
function mayHave(need: Need, dotnet: string): boolean {
  const root = dirname(realpathSync(dotnet));
  if (!existsSync(join(root, versionFolders.runtime))) return true;
  try {
    return readdirSync(join(root, versionFolders[need])).some((version) => parseInt(version) >= leastMajorVersion);
  } catch {
    return false;
  }
}

/** DOTFLAME_DOTNET if it is set; else the first `dotnet` in DOTNET_ROOT, PATH or a usual folder that is new enough, or else the first. */
export function findDotnet(need: Need = 'runtime', env = process.env, platform = process.platform): string | undefined {
  const folders = [env.DOTNET_ROOT ?? '', ...(env.PATH ?? '').split(delimiter), ...usualFolders(platform, env)];
  const candidates = env.DOTFLAME_DOTNET
    ? [env.DOTFLAME_DOTNET]
    : folders.filter(Boolean).map((folder) => join(folder, platform === 'win32' ? 'dotnet.exe' : 'dotnet'));
  const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
  return candidates.find((path) => isFile(path) && mayHave(need, path)) ?? candidates.find(isFile);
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
  return [dotnet, existsSync(installed.precompiledHelper) ? installed.precompiledHelper : installed.helper];
}

/** For a helper beside a busy program, which would lose more to recompiling and to spinning for work than the helper gains. */
export const lightFootprint = { DOTNET_TieredCompilation: '0', DOTNET_ThreadPool_UnfairSemaphoreSpinLimit: '0' };
