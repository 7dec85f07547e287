import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withIncident } from '../testing/incidents.ts';
import { dotflame, dotflameJson, tempFolder } from '../testing/programs.ts';

test.runIf(process.platform === 'linux' && process.arch === 'x64')(
  "an attached program's one finding names the method that has no frame, and not a poller's failures",
  async () => {
    const file = join(tempFolder(), 'x.nettrace');
    await withIncident('InlinedWork', 10, ({ pid }) =>
      dotflame(['record', '-p', `${pid}`, '--duration', '3s', '-o', file], { reject: true }),
    );
    const { findings } = await dotflameJson('report', file, '--json');
    expect(findings.map(({ title }) => title)).toEqual([
      expect.stringMatching(
        /^InlinedWork\.Run .*; InlinedWork\.cs:18 calls InlinedWork\.Measure, which may be inlined/,
      ),
    ]);
  },
);
