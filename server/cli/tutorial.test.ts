import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../platform/installation.ts';
import { dotflame, dotnet, examples, tempFolder, workloadDll } from '../testing/programs.ts';
import { withReadyWorkload } from '../testing/workload.ts';

const tutorial = readFileSync(join(packageRoot, 'docs', 'tutorial.md'), 'utf8').replaceAll('\r', '');
const blocksOf = (language: string) =>
  [...tutorial.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)\n\`\`\``, 'gms'))].map(([, text]) => text);
const argumentsOf = (command: string) =>
  [...command.matchAll(/'(.*?)'|\S+/g)].map(([word, quoted]) => quoted ?? word).slice(1);

test('begins with Diagnose, and has a command on the examples, and one on a program, for each of its five questions', () => {
  expect([blocksOf('console').length, blocksOf('sh').length]).toEqual([5, 6]);
});

test.each(blocksOf('console').map((block) => block.slice(2).split('\n')))('%s', async (command, ...rest) => {
  const [output, exitCode = '0'] = rest.join('\n').split('\n$ echo $?\n');
  const result = await dotflame(argumentsOf(command), { cwd: examples });
  // Three dots stand for lines that are left out.
  const pattern = output
    .split('\n')
    .map((line) => (line === '...' ? '(.*\n)*' : `${line.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}\n`));
  expect(`${result.stdout}\n`).toMatch(new RegExp(`^${pattern.join('')}$`));
  expect(result.exitCode).toBe(Number(exitCode));
});

test('the commands for your own program work on a running one', () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const cwd = tempFolder();
    for (const command of blocksOf('sh').flatMap((block) => block.split('\n'))) {
      const adapted = command
        .replace('-n Shop', `-p ${pid}`)
        .replace(/--duration \w+/, command.includes('diagnose') ? '--duration 5s' : '--duration 1s')
        .replace('dotnet Shop.Load.dll', `'${dotnet}' '${workloadDll}' hot-loop --work 20`);
      expect(await dotflame(argumentsOf(adapted), { cwd }), command).toMatchObject({ exitCode: 0 });
    }
  }));
