import { execa } from 'execa';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatMs } from '../../server/contract/format.ts';
import { dotflame, dotnet, helperRoot, tempFolder } from '../../server/testing/programs.ts';
import { median, report, times } from './measure.ts';

type Recorder = (pid: string, file: string) => Promise<{ exitCode?: number; stderr: string }>;

const duration = ['--duration', '00:00:08'];
/** Long enough for all that a recorder does at the start, and well before its stop. */
const startWindowMs = 5000;
/** Pauses this close together are the scheduler's noise. */
const toleranceMs = 20;

const recorders: Recorder[] = [
  (pid, file) => dotflame(['record', '-p', pid, '-o', file, ...duration]),
  (pid, file) =>
    execa(dotnet, ['tool', 'run', 'dotnet-trace', 'collect', '-p', pid, '-o', file, ...duration], {
      cwd: helperRoot,
      reject: false,
    }),
];

async function buildService(): Promise<string> {
  const cwd = tempFolder();
  cpSync(join(import.meta.dirname, 'stall'), cwd, { recursive: true });
  await execa(dotnet, ['build', '-c', 'Release', '-o', 'out', '--disable-build-servers'], { cwd });
  return join(cwd, 'out', 'Stall.dll');
}

/** The worst pause from before the recorder starts until some seconds into the recording, and from then to its end. */
async function pausesUnder(recorder: Recorder, dll: string): Promise<number[]> {
  const service = execa(dotnet, [dll], { reject: false });
  const lines = createInterface({ input: service.stdout })[Symbol.asyncIterator]();
  const worstSinceAsked = async (): Promise<number> => {
    service.stdin.write('\n');
    const { value } = (await lines.next()) as { value: string };
    return Math.max(...value.split(' ').map(Number));
  };
  try {
    await worstSinceAsked();
    await sleep(1000);
    await worstSinceAsked();
    const folder = tempFolder();
    let hasEnded = false;
    const recording = recorder(String(service.pid), join(folder, 'x.nettrace')).finally(() => (hasEnded = true));
    const sizeOf = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    while (!hasEnded && !readdirSync(folder).some(sizeOf)) await sleep(50);
    await sleep(startWindowMs);
    const atStartMs = await worstSinceAsked();
    const { exitCode, stderr } = await recording;
    if (exitCode !== 0) throw new Error(`The recorder failed: ${stderr}`);
    return [atStartMs, await worstSinceAsked()];
  } finally {
    service.kill();
    await service;
  }
}

/** What a warmed-up program with 60,000 compiled methods feels of each recorder. Every run has a new process. */
export async function stallBesideDotnetTrace(runs: number): Promise<void> {
  const dll = await buildService();
  const pauses = recorders.map((): number[][] => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, recorder] of recorders.entries()) pauses[index].push(await pausesUnder(recorder, dll));
  }
  if (process.env.DOTFLAME_BENCH_VERBOSE) console.error(JSON.stringify(pauses));
  const theirsAtStart = median(pauses[1].map(([atStartMs]) => atStartMs));
  for (const [phase, moment] of ['attaches', 'stops'].entries()) {
    const [ours, theirs] = pauses.map((each) => median(each.map((run) => run[phase])));
    report(
      `Worst pause of a large program as the recorder ${moment} (load ${loadavg()[0].toFixed(1)})`,
      formatMs(ours),
      `dotnet-trace: ${formatMs(theirs)}`,
      times(ours / theirs),
      // Each lists the compiled methods once, and dotflame does so at the start.
      phase === 1 ? ours <= theirsAtStart + toleranceMs : undefined,
    );
  }
}
