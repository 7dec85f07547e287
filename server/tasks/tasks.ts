import { execa, ExecaError } from 'execa';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DotflameError, exitCodeOf } from '../contract/errors.ts';
import { installed, packageRoot } from '../platform/installation.ts';
import { buildStale } from './build.ts';

const tasks: Record<string, (taskArguments: string[]) => Promise<void>> = {
  build: buildStale,
  async start(taskArguments) {
    await buildStale();
    // The server runs in this process, so that stopping npm stops it. A folder argument is relative to where npm was
    // run.
    process.env.DOTFLAME_SNAPSHOTS_DIR ??= join(packageRoot, 'snapshots');
    process.chdir(process.env.INIT_CWD ?? packageRoot);
    process.argv = [process.execPath, installed.command, 'serve', ...taskArguments];
    await import(pathToFileURL(installed.command).href);
  },
  dev: async (taskArguments) => (await import('./dev.ts')).serveWithHotReload(taskArguments),
  async bench(taskArguments) {
    await (await import('./test.ts')).buildWithTestTools();
    await (await import('./browser.ts')).ensureBrowser();
    await execa('tsx', ['e2e/bench/main.ts', ...taskArguments], {
      cwd: packageRoot,
      preferLocal: true,
      stdio: 'inherit',
    });
  },
  test: async (taskArguments) => (await import('./test.ts')).runChecks(taskArguments),
};

export async function runTask(name: string, taskArguments: string[]): Promise<void> {
  try {
    await tasks[name](taskArguments);
  } catch (error) {
    if (!(error instanceof ExecaError || error instanceof DotflameError)) throw error;
    console.error(error instanceof ExecaError ? error.shortMessage : error.message);
    process.exitCode = error instanceof DotflameError ? exitCodeOf(error.code) : 1;
  }
}
