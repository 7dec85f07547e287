import { execa } from 'execa';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { toolDll } from '../testing/dotnet-tools.ts';
import { whileRecording } from '../testing/orders/while-recording.ts';
import { dotflame, dotnet, helperRoot, serve, tempFolder, wrappedDotnet } from '../testing/programs.ts';

const program = join(helperRoot, 'artifacts', 'bin', 'Cases.Monitored', 'release', 'Cases.Monitored.dll');
const patient = { timeout: 60_000 };

async function startMonitored(...programArguments: string[]) {
  const child = execa(dotnet, [program, ...programArguments], { reject: false });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  await lines.next();
  async function ask() {
    child.stdin.write('\n');
    return JSON.parse((await lines.next()).value);
  }
  return { pid: child.pid as number, target: ['-p', String(child.pid)], ask };
}

const record = (target: string[], flags: string[], env = {}) =>
  dotflame(['record', ...target, '--duration', '2s', '-o', `${tempFolder()}/`, ...flags], { env, stdin: 'ignore' });

/** The real dotnet-counters. It writes its file a few kilobytes at a time. */
async function collect(target: string[], list: string, seconds: number) {
  const file = join(tempFolder(), 'c.csv');
  const flags = ['--counters', list, '--refresh-interval', String(seconds), '-o', file];
  const child = execa(
    dotnet,
    ['--roll-forward', 'Major', await toolDll('dotnet-counters'), 'collect', ...target, ...flags],
    { reject: false, all: true },
  );
  onTestFinished(() => void child.kill('SIGKILL'));
  const timesOf = (name: string) =>
    (existsSync(file) ? readFileSync(file, 'utf8') : '')
      .split('\n')
      .filter((line) => line.includes(name))
      .map((line) => Date.parse(line.split(',')[0]));
  return { child, timesOf };
}

const cannotReadMemory = () => ({ DOTFLAME_DOTNET: wrappedDotnet('[ "$2" = tools ] && exit 1') });

test.skipIf(process.platform !== 'linux').each([
  ['can', () => ({}), 'every 3 s'],
  ['cannot', cannotReadMemory, 'Another tool is connected'],
])(
  'dotnet-counters keeps its counters, meters and interval where dotflame %s read the program',
  async (_, env, note) => {
    const { target } = await startMonitored();
    const { timesOf } = await collect(target, 'EventCounters\\System.Runtime,Shop', 3);
    await expect.poll(() => timesOf('orders').length, patient).toBeGreaterThan(0);
    const recorded = await record(target, ['--requests', '--counters', 'Shop'], env());
    const watched = await dotflame(['monitor', ...target, '--duration', '7s', '--json'], { env: env() });
    for (const { exitCode, stderr } of [recorded, watched])
      expect([exitCode, stderr]).toEqual([0, expect.stringContaining(note)]);
    expect(watched.stdout).toContain('"cpu"');

    for (const name of ['orders', 'CPU Usage']) {
      const count = timesOf(name).length;
      await expect.poll(() => timesOf(name).length, patient).toBeGreaterThan(count);
      const times = timesOf(name);
      // Its times are whole seconds, and a busy machine delays a reading.
      expect((times.at(-1) - times[0]) / (times.length - 1), name).toSatisfy((ms: number) => ms > 2600 && ms < 3600);
    }
  },
);

test('a listener inside the program keeps its interval, unless dotflame is told to take over', async () => {
  const { target, ask } = await startMonitored('2');
  await record(target, []);
  await dotflame(['monitor', ...target, '--duration', '3s']);
  expect(new Set((await ask()).intervals)).toEqual(new Set(['Interval=2000']));
  await record(target, ['--take-over']);
  expect((await ask()).intervals).toContain('Interval=1000');
});

test('OpenTelemetry loses no span and no measurement, and what would cost it spans is refused', async () => {
  const { target, ask } = await startMonitored();
  expect(await record(target, ['--requests', '--allocations', '--counters', 'Shop'])).toMatchObject({ exitCode: 0 });
  await dotflame(['monitor', ...target, '--duration', '2s']);
  const ownSource = ['--requests', '--activity-source', 'Shop.Jobs'];
  for (const env of [{}, ...(process.platform === 'linux' ? [cannotReadMemory()] : [])])
    expect(await record(target, ownSource, env)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('has a tracer'),
    });
  const { made, spans, orders } = await ask();
  expect([spans, orders]).toEqual([made, made]);

  await record(target, [...ownSource, '--take-over']);
  const after = await ask();
  expect(after.spans).toBeLessThan(after.made);
});

test.skipIf(process.platform === 'win32')('dotnet-trace keeps its subscription to a DiagnosticSource', async () => {
  const { pid, target, ask } = await startMonitored();
  const folder = tempFolder();
  const flags = ['--providers', 'Microsoft-Diagnostics-DiagnosticSource:3:5:FilterAndPayloadSpecs=Shop/Order'];
  const made = await whileRecording({ recorder: 'dotnet-trace', flags }, pid, join(folder, 'a.nettrace'), async () => {
    const before = (await ask()).made;
    expect((await record(target, ['--requests'])).stderr).toContain('lacks route templates');
    expect(await record(target, ['--profile', 'database'])).toMatchObject({ exitCode: 2 });
    await sleep(500);
    return (await ask()).made - before;
  });
  const server = await serve(folder);
  const { rows: types } = await server.get('api/events/types?snapshot=a.nettrace').finally(server.stop);
  expect(types.find(({ name }) => name === 'Event').count).toBeGreaterThanOrEqual(made);
});

test.skipIf(process.platform !== 'linux')('a tool that subscribes during a recording is to be restarted', async () => {
  const { pid, target } = await startMonitored();
  const recording = dotflame(['record', ...target, '--requests', '-o', tempFolder()]);
  await once(recording.stderr, 'data');
  const flags = ['--providers', 'Microsoft-Diagnostics-DiagnosticSource:3:5:FilterAndPayloadSpecs=Shop/Order'];
  await whileRecording({ recorder: 'dotnet-trace', flags }, pid, join(tempFolder(), 'a.nettrace'), async () => {
    recording.stdin.end('\n');
    expect((await recording).stderr).toContain('Restart that tool');
  });
  expect((await record(target, ['--requests'])).stderr).not.toContain('Another tool');
});

test('a watch leaves the meters to a tool that comes later and cannot share them', async () => {
  const { target } = await startMonitored();
  const watching = dotflame(['monitor', ...target, '--json']);
  onTestFinished(() => void watching.kill());
  let [output, notes] = ['', ''];
  watching.stdout.on('data', (text) => (output += text));
  watching.stderr.on('data', (text) => (notes += text));
  await expect.poll(() => output, patient).toContain('"orders"');
  await (
    await collect(target, 'Shop', 2)
  ).child;
  await expect.poll(() => notes, patient).toContain('leaves them to it');
  await expect.poll(() => output.trim().split('\n').at(-1), patient).not.toContain('"orders"');
  const { timesOf } = await collect(target, 'System.Runtime,Shop', 2);
  await expect.poll(() => timesOf('orders').length, patient).toBeGreaterThan(1);
  output = '';
  await expect.poll(() => output, patient).toContain('"cpu-usage"');
});
