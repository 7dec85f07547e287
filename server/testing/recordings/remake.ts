// Records the Workload again: `npx tsx server/testing/recordings/remake.ts [NAME...]`, after `npm test` has built it.
// Use an idle Linux or macOS machine, and then run the tests: they say whether each recording shows what it should.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { helperRoot, tempFolder, workloadDll } from '../programs.ts';
import { providers, recordWorkload } from '../recordings.ts';

const runtime = 'Microsoft-Windows-DotNETRuntime';

const recipes: Record<string, [workloadArguments: string, config: string]> = {
  'hot-loop': ['hot-loop --seconds 2.5', providers.common],
  'hot-loop-jit': ['hot-loop --work 50', `${providers.sampler},${runtime}:0x10:5`],
  'sync-over-async': ['sync-over-async --seconds 3', providers.common],
  'sync-over-async-waits': ['sync-over-async --seconds 0.7', `${runtime}:0x40000000000:5`],
  lock: ['lock --seconds 2', providers.common],
  'lock-sampler': ['lock --seconds 2', providers.sampler],
  allocations: ['allocations --seconds 2.5', providers.everything],
  'allocations-no-samples': ['allocations --seconds 0.5', providers.noSamples],
  'allocations-randomized': ['allocations --seconds 0.5', `${runtime}:0x80000000000:4`],
  exceptions: ['exceptions --seconds 1.5', providers.common],
  healthy: ['healthy --seconds 3', providers.common],
  'gate-base': ['hot-loop --work 150', providers.sampler],
  'gate-rerun': ['hot-loop --work 150', providers.sampler],
  'gate-slow': ['hot-loop --work 150 --slowdown 1200', providers.sampler],
};

/** A trace holds its program's path, so the program runs from a folder that names nobody. */
const neutralFolder = '/tmp/shop';
const privatePaths = [resolve(helperRoot, '..'), homedir()];

async function remake(name: string): Promise<void> {
  const [workloadArguments, config] = recipes[name];
  const file = join(tempFolder(), 'x.nettrace');
  await recordWorkload(file, workloadArguments.split(' '), config, join(neutralFolder, 'Workload.dll'));
  const trace = readFileSync(file);
  const leaked = privatePaths.find((path) => trace.includes(`${path}/`, 0, 'utf16le'));
  if (leaked) throw new Error(`The recording names ${leaked}: use a .NET that is installed elsewhere.`);
  writeFileSync(join(import.meta.dirname, `${name}.nettrace.gz`), gzipSync(trace, { level: 9 }));
}

const names = process.argv.slice(2);
if (names.some((name) => !Object.hasOwn(recipes, name))) throw new Error(`Choose from ${Object.keys(recipes)}.`);

// This fails if the folder exists, so nobody else's is removed below.
mkdirSync(neutralFolder);
try {
  for (const ending of ['dll', 'runtimeconfig.json'])
    copyFileSync(workloadDll.replace(/dll$/, ending), join(neutralFolder, `Workload.${ending}`));
  for (const name of names.length ? names : Object.keys(recipes)) await remake(name);
} finally {
  rmSync(neutralFolder, { recursive: true });
}
