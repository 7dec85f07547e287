// Records the planted lines again: `npx tsx server/testing/recordings/remake-lines.ts`, after `npm test` has built the
// Workload. Use an idle machine, and do so whenever a line of PlantedLines.cs moves.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { recordPlantedLines } from '../planted-lines.ts';
import { tempFolder, workloadDll } from '../programs.ts';
import { inNeutralFolder, keepRecording } from './remake-support.ts';

const calls = { seconds: 6, flags: ['--allocations'] };
const recipes = {
  tiered: calls,
  unoptimised: { ...calls, env: { DOTNET_JITMinOpts: '1' } },
  optimised: { ...calls, env: { DOTNET_TieredCompilation: '0' } },
  awaits: { scenario: 'await-lines', flags: ['--requests'] },
};

await inNeutralFolder(async (folder) => {
  for (const ending of ['dll', 'pdb', 'runtimeconfig.json'])
    copyFileSync(workloadDll.replace(/dll$/, ending), join(folder, `Workload.${ending}`));
  const program = join(folder, 'Workload.dll');
  for (const [name, options] of Object.entries(recipes)) {
    const file = await recordPlantedLines(join(tempFolder(), 'x.nettrace'), { ...options, program });
    keepRecording(file, join(import.meta.dirname, `lines-${name}.nettrace.gz`));
  }
});
