import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { releaseBuild, runSdk } from '../../../server/tasks/build.ts';
import { dotflame, dotnet, helperRoot } from '../../../server/testing/programs.ts';

export const programs = ['importer', 'pipeline', 'thumbnails', 'logs', 'passwords', 'service'] as const;
export const runCounts = { plain: 7, computing: 2, waiting: 2, allocating: 2, fixed: 2 };
export type Build = keyof typeof runCounts;
export type Machine = 'quiet' | 'busy';

export const runsOf = (folder: string, machine: Machine, program: string, build: Build): string[] =>
  Array.from({ length: runCounts[build] }, (_, run) => join(folder, `${machine}.${program}.${build}.${run}.nettrace`));

export async function publish(): Promise<string> {
  const artifacts = join(helperRoot, 'artifacts', 'gate');
  await runSdk(
    'publish',
    'Cases.Gate',
    ...releaseBuild,
    '-o',
    join(artifacts, 'published'),
    '--artifacts-path',
    artifacts,
  );
  return join(artifacts, 'published', 'Cases.Gate.dll');
}

async function record(...flags: string[]): Promise<void> {
  const { exitCode, stderr } = await dotflame(['record', ...flags]);
  if (exitCode !== 0) throw new Error(`A recording failed: ${stderr}`);
}

/** For a fixed time, under two clients that each wait for their answer, so that a faster build serves more. */
async function recordService(dll: string, build: Build, file: string): Promise<void> {
  const service = execa(dotnet, [dll, 'service', build], { reject: false });
  const { value: origin } = await createInterface({ input: service.stdout })[Symbol.asyncIterator]().next();
  const load = execa('wrk', ['-t1', '-c2', '-d2m', `${origin}/orders`], { reject: false });
  try {
    await sleep(4000);
    await record('-p', String(service.pid), '--requests', '--duration', '4s', '-o', file);
  } finally {
    await Promise.all([load, service].map((each) => (each.kill(), each)));
  }
}

/** Works on memory and rests by turns, of up to 3 s and 1 s, so that no two runs meet the same load. */
const neighbour = `
  const numbers = new Float64Array(4e6);
  (function turn() {
    for (const end = Date.now() + 3000 * Math.random(); Date.now() < end; ) numbers.fill(Math.random());
    if (process.connected) setTimeout(turn, 1000 * Math.random());
  })();`;

/** The builds take turns, so that a slow spell of the machine falls on all of them. Files that exist are kept. */
export async function recordAll(dll: string, folder: string, machine: Machine): Promise<void> {
  const neighbours = Array.from({ length: machine === 'busy' ? availableParallelism() : 0 }, () =>
    execa(process.execPath, ['-e', neighbour], { reject: false, ipc: true }),
  );
  try {
    for (let run = 0; run < runCounts.plain; run++)
      for (const program of programs)
        for (const build of Object.keys(runCounts) as Build[]) {
          const file = runsOf(folder, machine, program, build).at(run);
          if (!file || existsSync(file)) continue;
          if (program === 'service') await recordService(dll, build, file);
          else await record('-o', file, '--', dotnet, dll, program, build);
        }
  } finally {
    await Promise.all(neighbours.map((each) => (each.kill(), each)));
  }
}
