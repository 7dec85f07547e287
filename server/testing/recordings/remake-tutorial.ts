// Records the tutorial's two builds and its hang again: `npx tsx server/testing/recordings/remake-tutorial.ts`, after
// `npm test` has built the programs. Then copy the new output into docs/tutorial.md, and run e2e/tutorial-pictures.ts.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { withReadyWorkload } from '../workload.ts';
import { dotflame, dotnet, examples, tempFolder, workloadDll } from '../programs.ts';
import { inNeutralFolder, keepRecording } from './remake-support.ts';

const builds = { before: [], after: ['--slowdown', '50'] };

await inNeutralFolder(async (folder) => {
  for (const ending of ['dll', 'runtimeconfig.json'])
    copyFileSync(workloadDll.replace(/dll$/, ending), join(folder, `Workload.${ending}`));
  for (const [name, flags] of Object.entries(builds)) {
    const file = join(tempFolder(), 'x.nettrace');
    const program = [dotnet, join(folder, 'Workload.dll'), 'hot-loop', '--work', '300', ...flags];
    await dotflame(['record', '-o', file, '--', ...program]);
    keepRecording(file, join(examples, `build-${name}.nettrace`));
  }
});

await withReadyWorkload('deadlock', async ({ pid }) => {
  const file = join(tempFolder(), 'x.stacks.json');
  await dotflame(['stacks', '-p', String(pid), '-o', file]);
  keepRecording(file, join(examples, 'deadlock.stacks.json'));
});
