import { execa } from 'execa';
import { DotflameError } from '../contract/errors.ts';
import { packageRoot } from '../platform/installation.ts';
import { ensureBrowser } from './browser.ts';
import { buildStale, releaseBuild, runSdk } from './build.ts';
import { ensureFirefox } from './firefox.ts';
import { checkPerf } from './perf.ts';
import { checkPostgres } from './postgres.ts';
import { checkReach } from './reach.ts';
import { checkWindows } from './windows.ts';
import { checkWorkflow } from './workflow.ts';

const runTool = (tool: string, ...toolArguments: string[]): Promise<unknown> =>
  execa(tool, toolArguments, { cwd: packageRoot, preferLocal: true, stdio: 'inherit' });

const checks: Record<string, () => Promise<unknown>> = {
  async lint() {
    await waitForAll([
      runTool('eslint', '--max-warnings', '0', '.'),
      runTool('prettier', '--check', '--log-level', 'warn', '.'),
      runSdk('format', 'Helper.slnx', '--verify-no-changes', '--no-restore'),
    ]);
  },
  async types() {
    await runTool('tsc');
    await runTool('svelte-check', '--tsconfig', 'tsconfig.json', '--fail-on-warnings', '--output', 'human');
  },
  helper: () => runSdk('test', 'Helper.slnx', '-c', 'Release', '--no-build'),
  unit: () => runTool('vitest', 'run', '--project', 'unit', '--project', 'smoke'),
  e2e: () => runPlaywright('e2e'),
};

/** These take long, download or install large tools, or need a quiet machine, so they run only when named. */
const extraChecks: typeof checks = {
  firefox: () => runPlaywright('firefox', ensureFirefox),
  async live() {
    await runTool('vitest', 'run', '--project', 'live');
    await runPlaywright('live');
  },
  package: () => runPlaywright('package'),
  perf: checkPerf,
  postgres: checkPostgres,
  reach: checkReach,
  remedies: () =>
    execa('vitest', ['run', 'server/diagnosis/remedies'], {
      cwd: packageRoot,
      preferLocal: true,
      stdio: 'inherit',
      env: { DOTFLAME_TEST_REMEDIES: '1' },
    }),
  windows: checkWindows,
  workflow: checkWorkflow,
};

/** These start no server and time nothing, so they run side by side. */
const lightChecks = ['lint', 'types', 'helper'];

async function runPlaywright(project: string, ensure: () => Promise<void> = ensureBrowser): Promise<void> {
  await ensure();
  await runTool('playwright', 'test', '--project', project);
}

async function timed(name: string, work: () => Promise<unknown>): Promise<string> {
  console.error(`\n== ${name}`);
  const startMs = performance.now();
  const elapsed = (): string => `${Math.round((performance.now() - startMs) / 1000)} s`;
  await work().catch((error: unknown) => {
    console.error(`== ${name} failed after ${elapsed()}`);
    throw error;
  });
  console.error(`== ${name} took ${elapsed()}`);
  return `${name} ${elapsed()}`;
}

/** Waits for all even after a failure, so that no tool outlives the run. */
const waitForAll = <Result>(jobs: Promise<Result>[]): Promise<Result[]> =>
  Promise.allSettled(jobs).then(() => Promise.all(jobs));

/** Builds the product, and the Workload, fixture writer and dotnet-trace that tests and benchmarks use. */
export async function buildWithTestTools(): Promise<void> {
  await waitForAll([buildStale(), runSdk('tool', 'restore')]);
  await runSdk('build', 'Helper.slnx', ...releaseBuild);
  await runSdk(
    ...['publish', 'Cases.Incidents', ...releaseBuild, '--self-contained', '--use-current-runtime'],
    ...['-p:CasesFramework=net8.0', '-p:UseAppHost=true', '--artifacts-path', 'artifacts/net8'],
    ...['-o', 'artifacts/incidents-net8'],
  );
}

/** Runs the named checks, or all but the extra ones. */
export async function runChecks(names: string[]): Promise<void> {
  const everyCheck = { ...checks, ...extraChecks };
  const known = Object.keys(everyCheck);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new DotflameError('usage', `There is no check named ${unknown}: choose from ${known.join(', ')}.`);
  const chosen = names.length ? names : Object.keys(checks);
  const run = (name: string): Promise<string> => timed(name, everyCheck[name]);

  const durations = [await timed('build', buildWithTestTools)];
  durations.push(...(await waitForAll(chosen.filter((name) => lightChecks.includes(name)).map(run))));
  for (const name of chosen.filter((each) => !lightChecks.includes(each))) durations.push(await run(name));
  console.error(`\nPassed in ${Math.round(process.uptime())} s: ${durations.join(', ')}.`);
}
