import { join } from 'node:path';
import { dotflame, tempFolder } from '../../server/testing/programs.ts';
import { providers, recordWorkload } from '../../server/testing/recordings.ts';
import { report } from './measure.ts';

const trials = 20;
const work = ['hot-loop', '--work', '100'];

/** How often `dotflame diff` fails a rerun, and how often it catches and names a slowdown of one method by half. */
export async function gateRates(): Promise<void> {
  const record = (...extra: string[]): Promise<string> =>
    recordWorkload(join(tempFolder(), 'x.nettrace'), [...work, ...extra], providers.sampler);
  const plain = [await record(), await record(), await record()];
  const slow: string[] = [];
  for (let trial = 0; trial < trials; trial++) {
    plain.push(await record());
    slow.push(await record('--slowdown', '50'));
  }

  for (const baseCount of [1, 3]) {
    const counts = { falseAlarms: 0, detections: 0 };
    for (let trial = 0; trial < trials; trial++) {
      const diff = (file: string) =>
        dotflame(['diff', ...plain.slice(trial + 3 - baseCount, trial + 3), file, '--fail-over', '10', '--json']);
      const [rerun, slowed] = await Promise.all([diff(plain[trial + 3]), diff(slow[trial])]);
      if (rerun.exitCode !== 0) counts.falseAlarms++;
      const methods = JSON.parse(slowed.stdout).methods as { name: string; isRegression: boolean }[];
      if (slowed.exitCode === 1 && methods.some(({ name, isRegression }) => isRegression && name.endsWith('.Compress')))
        counts.detections++;
    }
    report(
      `\`diff --fail-over 10\`, base runs: ${baseCount}`,
      `${counts.falseAlarms} of ${trials} reruns failed`,
      `${counts.detections} of ${trials} slowdowns named`,
      '',
    );
  }
}
