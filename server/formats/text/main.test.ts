import { execa } from 'execa';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fromStoredForm, storedFiles } from '../../model/stored-form.ts';
import { dotflameJson, dotnet, helperRoot, tempFolder } from '../../testing/programs.ts';
import { exclusiveOf, totalOf } from '../../testing/read-text-support.ts';
import { providers, recordWorkload } from '../../testing/recordings.ts';
import { readTextFile } from './read-text.ts';

const inputs = join(import.meta.dirname, '../../testing/inputs');
const decode = (input: string, folder: string) =>
  execa(
    process.execPath,
    ['--import', 'tsx', join(import.meta.dirname, 'main.ts'), 'decode', input, folder, '--watch-stdin'],
    {
      reject: false,
    },
  );

test('the process stores the profile', async () => {
  const [input, folder] = [join(inputs, 'pseudo-frames.speedscope.json'), tempFolder()];
  expect((await decode(input, folder)).exitCode).toBe(0);
  const document = JSON.parse(readFileSync(join(folder, storedFiles.document), 'utf8'));
  const { buffer } = Uint8Array.from(readFileSync(join(folder, storedFiles.columns)));
  expect(fromStoredForm(document, buffer)).toEqual(readTextFile(input));
});

test.each(['broken-quote.speedscope.json', 'missing.json'])('the process refuses %s without a path', async (name) => {
  const { exitCode, stdout } = await decode(join(inputs, name), tempFolder());
  expect(exitCode).toBe(65);
  expect(JSON.parse(stdout.split('\n').at(-1) as string).error.code).toBe('unreadable');
  expect(stdout).not.toContain('inputs');
});

test('the process ends when its stdin does', async () => {
  const input = join(tempFolder(), 'long.folded');
  writeFileSync(input, 'a;b 1\n'.repeat(20_000_000));
  const folder = tempFolder();
  const child = decode(input, folder);
  child.stdin.end();
  expect((await child).failed).toBe(true);
  expect(() => readFileSync(join(folder, storedFiles.document))).toThrow(/ENOENT/);
});

test('a real trace and its two conversions agree', async () => {
  const trace = join(tempFolder(), 'shop.nettrace');
  // The sampler alone: dotnet-trace would count other events as samples too.
  await recordWorkload(trace, ['service', '--seconds', '1'], providers.sampler);
  const { snapshot, callTree, hotspots } = await dotflameJson('parse', trace, '--top', '1000000', '--max-depth', '1');
  // dotnet-trace sums in 32-bit floats.
  const toleranceMs = 0.05 + 2e-5 * callTree.inclusiveTime;

  for (const format of ['speedscope', 'chromium']) {
    await execa(dotnet, ['tool', 'run', 'dotnet-trace', 'convert', trace, '--format', format], { cwd: helperRoot });
    const profile = readTextFile(trace.replace(/nettrace$/, `${format}.json`));
    expect(profile.warnings).toEqual([]);
    expect(profile.description).toMatchObject({ format, payloadType: 'sampling', sampler: 'runtime', stackCap: 100 });
    expect(profile.threads).toHaveLength(snapshot.threadCount);
    expect(Math.abs(totalOf(profile) - callTree.inclusiveTime)).toBeLessThan(toleranceMs);
    const differences = exclusiveOf(profile);
    for (const { name, exclusiveTime } of hotspots.exclusive)
      differences[name] = (differences[name] ?? 0) - exclusiveTime;
    delete differences['[unnamed frame]'];
    expect(Object.entries(differences).filter(([, ms]) => Math.abs(ms) > toleranceMs)).toEqual([]);
  }
});
