import { execa } from 'execa';
import { expect, test } from 'vitest';
import { expectDamageSurvived } from '../../testing/damage.ts';
import { toolDll } from '../../testing/dotnet-tools.ts';
import { dotnet } from '../../testing/programs.ts';
import { readBytes } from '../../testing/read-text-support.ts';
import { withReadyWorkload } from '../../testing/workload.ts';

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
