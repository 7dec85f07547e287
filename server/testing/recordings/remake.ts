// Records the Workload again: `npx tsx server/testing/recordings/remake.ts [NAME...]`, after `npm test` has built it.
// Use an idle Linux or macOS machine, and then run the tests: they say whether each recording shows what it should.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, workloadDll } from '../programs.ts';
import { providers, recordWorkload } from '../recordings.ts';
import { chosenNames, inNeutralFolder, keepRecording } from './remake-support.ts';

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

const names = chosenNames(Object.keys(recipes));
await inNeutralFolder(async (folder) => {
  for (const ending of ['dll', 'runtimeconfig.json'])
    copyFileSync(workloadDll.replace(/dll$/, ending), join(folder, `Workload.${ending}`));
  for (const name of names) {
    const [workloadArguments, config] = recipes[name];
    const file = join(tempFolder(), 'x.nettrace');
    await recordWorkload(file, workloadArguments.split(' '), config, join(folder, 'Workload.dll'));
    keepRecording(file, join(import.meta.dirname, `${name}.nettrace.gz`));
  }
});
