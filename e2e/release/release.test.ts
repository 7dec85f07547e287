import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { observers } from './observe/index.ts';
import { factsFileOf, pinnedVersions, releaseOf, type Facts } from './release.ts';

describe.each(pinnedVersions)('all that %s offered is still there', (version) => {
  const release = releaseOf(version);
  const sections: Record<string, Facts> = JSON.parse(readFileSync(factsFileOf(release), 'utf8'));

  test.concurrent.for(Object.keys(sections))('%s', async (section, { expect }) => {
    const observed = await observers[section](release);
    const lost = Object.entries(sections[section]).flatMap(([subject, facts]) =>
      facts.filter((fact) => !observed[subject]?.includes(fact)).map((fact) => `${subject} | ${fact}`),
    );
    expect(lost).toEqual([]);
  });

  test('the recording among its snapshots is a mended one, with event 1 of Dotflame-Recorder', () => {
    const trace = gunzipSync(readFileSync(join(release.folder, 'snapshots', 'mended.nettrace.gz')));
    expect(trace.includes(Buffer.concat([Buffer.from('Dotflame-Recorder\0', 'utf16le'), Buffer.of(1, 0, 0, 0)]))).toBe(
      true,
    );
  });
});
