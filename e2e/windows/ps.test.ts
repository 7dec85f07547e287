import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { jsonOf, outputOf, processesNamed, start, startHotLoop, until, windowsNode, windowsPath } from './windows.ts';

test('lists a program with its command line until it ends, and never the helper', async () => {
  const { pid, name, commandLine, command, kill } = await startHotLoop();
  expect(commandLine.slice(-command[1].length - 2)).toBe(`"${command[1]}"`);
  expect(await outputOf(['ps', '--keep-sensitive'])).toContain(`"${command[1]}" hot-loop --seconds 170`);
  const table = await outputOf(['ps']);
  expect(table).toMatch(new RegExp(`^ *${pid} +${name} `, 'm'));
  expect(table).not.toContain('dotflame-helper');
  await kill();
  await until(async () => (await processesNamed(name)).length === 0);
});

test('a port that is too old to answer, or silent, is listed by its program; one that answers nonsense is not', async () => {
  const startPort = async (manner: string) => {
    const port = start([windowsNode, windowsPath(join(import.meta.dirname, 'port-stand-in.mjs')), manner]);
    onTestFinished(async () => void (await port.kill()));
    return Number((await port.printed(/listening as (\d+)\n/))[1]);
  };
  const pids = await Promise.all(['old', 'silent', 'nonsense'].map(startPort));
  const listedNames = async () => {
    const processes = await jsonOf('ps', '--json');
    return pids.map((pid) => processes.find((each) => each.pid === pid)?.name);
  };
  // On a busy machine, an answer may come so late that it counts as silence.
  await expect.poll(listedNames, { timeout: 60_000 }).toEqual(['node', 'node', undefined]);
});
