import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CaseProgram } from '../../../server/testing/cases/catalog.ts';
import { attach, recorders, type Recorder } from '../../../server/testing/cases/recorders.ts';
import { whileWarm } from '../../../server/testing/cases/steady-run.ts';
import { inputFolder } from '../inputs.ts';

/** Short enough for 24 programs on two runtimes to be started, warmed up and recorded twice in about ten minutes. */
const recordingSeconds = 3.5;

export const accuracyFolder = join(inputFolder, 'accuracy');

/** Holds one process's two recordings and its truth, or does not exist. */
export const runFolder = ({ name }: CaseProgram, runtime: number): string =>
  join(accuracyFolder, `${name}.net${runtime}`);
export const traceIn = (folder: string, recorder: Recorder): string => join(folder, `${recorder}.nettrace`);
export const truthIn = (folder: string): string => join(folder, 'truth.json');

export async function recordProgram(command: string[], program: CaseProgram, folder: string): Promise<void> {
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  const truth = await whileWarm(command, program, async (pid) => {
    for (const recorder of recorders) await attach(recorder, pid, recordingSeconds, traceIn(draft, recorder));
  });
  writeFileSync(truthIn(draft), JSON.stringify(truth, null, 2));
  rmSync(folder, { recursive: true, force: true });
  renameSync(draft, folder);
}
