import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, inputs, tempFolder } from '../testing/programs.ts';

const causes = {
  'broken-quote.speedscope.json': /byte \d+|offset \d+/,
  'empty.nettrace': /is empty/,
  'lfs-pointer.nettrace': /git lfs pull/,
  'timeline.dtp': /Sampling or Tracing/,
};

test.each(Object.entries(JSON.parse(readFileSync(join(inputs, 'expected.json'), 'utf8'))))(
  '%s, without .NET',
  async (name, expected) => {
    const { exitCode, stdout, stderr } = await dotflame(['parse', join(inputs, name)], {
      env: { DOTFLAME_DOTNET: join(tempFolder(), 'absent') },
    });
    if (expected.refused) return expect([exitCode, stderr]).toEqual([65, expect.stringMatching(causes[name])]);

    const { snapshot, callTree, hotspots } = JSON.parse(stdout);
    const column = (rows, field) =>
      Object.fromEntries(rows.filter((row) => row[field] > 0).map((row) => [row.name, row[field]]));
    expect(callTree.inclusiveTime).toBe(expected.total);
    expect(column(hotspots.exclusive, 'exclusiveTime')).toEqual(expected.exclusive);
    expect(column(hotspots.inclusive, 'inclusiveTime')).toMatchObject(expected.inclusive ?? {});
    expect(snapshot.warnings.length > 0).toBe(expected.warns === true);
  },
);
