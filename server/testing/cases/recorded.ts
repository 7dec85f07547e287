import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defaultQuery, type Query } from '../../contract/query.ts';
import { runQuery } from '../../queries/run.ts';
import { tempFolder } from '../programs.ts';
import { committedRecording, openProfile } from '../recordings.ts';
import type { PrintedTruth } from './catalog.ts';
import type { Recorder } from './recorders.ts';

/** Unpacks a recording of one of the regression programs. */
export const caseFile = (name: string, recorder: Recorder = 'dotflame', folder = tempFolder()) =>
  committedRecording(`cases/${name}.${recorder}`, folder);

/** Its report, beside what the program measured of itself. */
export async function openCase(name: string, recorder: Recorder = 'dotflame', changes: Partial<Query> = {}) {
  const dataset = await openProfile(caseFile(name, recorder));
  const truthFile = join(import.meta.dirname, '..', 'recordings', 'cases', `${name}.${recorder}.json`);
  const truth: PrintedTruth = JSON.parse(readFileSync(truthFile, 'utf8'));
  const report = runQuery('report', [dataset], { ...defaultQuery, ...changes }, {});
  return { dataset, truth, report, certain: report.findings.filter(({ isUncertain }) => !isUncertain) };
}
