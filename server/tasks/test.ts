import { execa } from 'execa';
import { DotflameError } from '../contract/errors.ts';
import { packageRoot } from '../platform/installation.ts';
import { ensureBrowser } from './browser.ts';
import { buildStale, releaseBuild, runSdk } from './build.ts';
import { checkWindows } from './windows.ts';
import { checkWorkflow } from './workflow.ts';

const runTool = (tool: string, ...toolArguments: string[]): Promise<unknown> =>
  execa(tool, toolArguments, { cwd: packageRoot, preferLocal: true, stdio: 'inherit' });

const checks: Record<string, () => Promise<unknown>> = {
  async lint() {
    await runTool('eslint', '--max-warnings', '0', '.');
    await runTool('prettier', '--check', '--log-level', 'warn', '.');
    await runSdk('format', 'Helper.slnx', '--verify-no-changes');
  },
  async types() {
    await runTool('tsc');
    await runTool('svelte-check', '--tsconfig', 'tsconfig.json', '--fail-on-warnings', '--output', 'human');
  },
  helper: () => runSdk('test', 'Helper.slnx', '-c', 'Release', '--no-build'),
  unit: () => runTool('vitest', 'run'),
  async e2e() {
    await ensureBrowser();
    await runTool('playwright', 'test');
  },
};

/** These install more than most people want, so they run only when named. */
const extraChecks: typeof checks = { windows: checkWindows, workflow: checkWorkflow };

/** Builds the product, and the Workload, fixture writer and dotnet-trace that tests and benchmarks use. */
export async function buildWithTestTools(): Promise<void> {
  await buildStale();
  await runSdk('tool', 'restore');
  await runSdk('build', 'Helper.slnx', ...releaseBuild);
}

/** Runs the named checks, or all but the extra ones. */
export async function runChecks(names: string[]): Promise<void> {
  const everyCheck = { ...checks, ...extraChecks };
  const known = Object.keys(everyCheck);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new DotflameError('usage', `There is no check named ${unknown}: choose from ${known.join(', ')}.`);
  await buildWithTestTools();
  for (const name of names.length ? names : Object.keys(checks)) {
    console.error(`\n== ${name}`);
    await everyCheck[name]();
  }
}
