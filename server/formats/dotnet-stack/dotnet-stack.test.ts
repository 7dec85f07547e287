import { execa } from 'execa';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectDamageSurvived } from '../../testing/damage.ts';
import { toolDll } from '../../testing/dotnet-tools.ts';
import { dotnet } from '../../testing/programs.ts';
import { readBytes } from '../../testing/read-text-support.ts';
import { withReadyWorkload } from '../../testing/workload.ts';

const saved = (name: string) => readFileSync(join(import.meta.dirname, '../../testing/inputs/saved', name), 'utf8');
const clean = saved('stack-markdown.txt').replace(/```.*\n/g, '');

test.each(['with-prompt', 'markdown', 'ci-log'])('stack-%s.txt reads as the clean text', (name) => {
  // The times of a real log differ from line to line.
  let line = 0;
  const dataset = readBytes(saved(`stack-${name}.txt`).replaceAll('1234567Z', () => `${line++}Z`));
  expect(dataset.stacks?.threads.map(({ state }) => state)).toEqual(['sleeping', 'sleeping', 'idle']);
  expect(dataset).toEqual(readBytes(clean));
});

test('lines that cannot be read are named, and no thread gets the frames of another', () => {
  const text = clean.replace('Repeat(int32,', 'Repeat(int32,\n').replace('Thread (0x5BAD)', 'Thre');
  const { stacks, functions, warnings } = readBytes(text);
  expect(stacks?.threads.map(({ id }) => id)).toEqual([0x5b9e, 0x5c4b]);
  expect(functions.name.filter((name) => name.startsWith('Cases'))).toEqual([
    'Cases.Program.Main',
    'Cases.AwkwardMeters.Run',
  ]);
  expect(warnings[1].message).toContain('(lines 4, 5, 9, 10, 11, 12, 13)');
});

test("the real tool's report opens as stacks", async () => {
  const tool = await toolDll('dotnet-stack');
  const { stdout } = await withReadyWorkload('deadlock', ({ pid }) =>
    execa(dotnet, [tool, 'report', '-p', String(pid)]),
  );
  const { stacks, functions, warnings } = readBytes(`${stdout}\n`);
  expect(stacks?.threads).toHaveLength(stdout.split('Thread (0x').length - 1);
  expect(stacks?.threads.filter(({ state }) => state === 'lock').length).toBeGreaterThanOrEqual(3);
  expect(functions.module[functions.name.indexOf('Workload.Scenarios.Hangs.Pay')]).toBe('Workload');
  expect(warnings.map(({ code }) => code)).toEqual(['sampled-stacks']);
  expect(() => readBytes(`${stdout}\n${stdout}`)).toThrow('several reports');
  expectDamageSurvived(stdout);
});
