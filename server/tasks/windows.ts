import { execa, type Options } from 'execa';
import { join } from 'node:path';
import { DotflameError } from '../contract/errors.ts';
import { packageRoot } from '../platform/installation.ts';
import { condaPackages } from './conda.ts';
import { ensureWine, winePath, withFixedAddresses, withWinePrefix } from './wine.ts';

const windowsBuilds = ['nodejs=22.22.2', 'dotnet-runtime=10.0.0'];

const vitest = ['vitest', 'run', '--config', 'e2e/windows/vitest.config.ts'];

const run = ([program, ...words]: string[], options: Options = {}): Promise<unknown> =>
  execa(program, words, { cwd: packageRoot, preferLocal: true, stdio: 'inherit', ...options });

/** Runs e2e/windows/: natively on Windows, and on Linux with the Windows builds of Node and .NET under Wine. */
export async function checkWindows(): Promise<unknown> {
  if (process.platform === 'win32') return run(vitest);
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new DotflameError('usage', 'The windows check needs Windows, or x64 Linux for Wine: run it on one of those.');
  }
  const builds = await condaPackages(windowsBuilds, 'win-64');
  await ensureWine();
  return withWinePrefix(async (wine, cancelSignal) => {
    const { stdout: version } = await execa('wine', ['--version'], { env: wine });
    console.error(`Under ${version}, which is not Windows, with ${windowsBuilds.join(' and ')}.`);
    const WINEPATH = [builds, join(builds, 'dotnet')].map(winePath).join(';');
    await run([...(await withFixedAddresses()), ...vitest], { env: { ...wine, WINEPATH }, cancelSignal });
  });
}
