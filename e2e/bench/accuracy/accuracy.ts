// Records programs whose cause is known, and scores the findings. settings.ts reads DOTFLAME_ACCURACY_PROGRAMS,
// _SETS, _RUNTIMES and _RECORD.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatMs } from '../../../server/contract/format.ts';
import { listCases, publishCases, type CaseProgram, type PrintedTruth } from '../../../server/testing/cases/catalog.ts';
import { recorders, type Recorder } from '../../../server/testing/cases/recorders.ts';
import { dotflameJson } from '../../../server/testing/programs.ts';
import { accuracyFolder, recordProgram, runFolder, traceIn, truthIn } from './record.ts';
import { score, type Finding } from './score.ts';
import { chosenPrograms, chosenRuntimes, recordingMode } from './settings.ts';
import { reportResult, reportTotals, type Result } from './table.ts';
import { topFive } from './top-n.ts';

interface Run {
  program: CaseProgram;
  runtime: number;
  folder: string;
}

const publish = (runtime: number): Promise<string[]> =>
  publishCases({ project: 'Cases', runtime }, join(accuracyFolder, `programs-net${runtime}`));

async function record(runs: Run[], commands: Record<number, string[]>): Promise<void> {
  for (const { runtime } of runs) commands[runtime] ??= await publish(runtime);
  const startMs = performance.now();
  for (const { program, runtime, folder } of runs) {
    console.error(`Recording ${program.name} on .NET ${runtime}...`);
    await recordProgram(commands[runtime], program, folder);
  }
  if (runs.length) console.error(`Recorded ${runs.length} runs in ${formatMs(performance.now() - startMs)}.`);
}

async function judge({ program, runtime, folder }: Run, recorder: Recorder): Promise<Result> {
  const trace = traceIn(folder, recorder);
  const { check }: PrintedTruth = JSON.parse(readFileSync(truthIn(folder), 'utf8'));
  const { findings }: { findings: Finding[] } = await dotflameJson('report', trace, '--json');
  return { program, runtime, recorder, check, findings, topFive: await topFive(trace), ...score(findings, program) };
}

export async function accuracy(): Promise<void> {
  const [mode, runtimes] = [recordingMode(), chosenRuntimes()];
  const commands = { 10: await publish(10) };
  const runs = chosenPrograms(await listCases(commands[10])).flatMap((program) =>
    runtimes.map((runtime): Run => ({ program, runtime, folder: runFolder(program, runtime) })),
  );
  const missing = runs.filter(({ folder }) => !existsSync(folder));
  if (mode === 'none' && missing.length)
    throw new Error(`${missing[0].folder} has not been recorded: set DOTFLAME_ACCURACY_RECORD to missing.`);
  await record(mode === 'all' ? runs : missing, commands);

  const results: Result[] = [];
  for (const run of runs) {
    const pair = await Promise.all(recorders.map((recorder) => judge(run, recorder)));
    pair.forEach(reportResult);
    results.push(...pair);
  }
  reportTotals(results);
}
