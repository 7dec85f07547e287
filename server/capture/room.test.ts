import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withLimitedWorkload } from '../testing/memory-group.ts';
import { dotflame, dotflameJson, tempFolder } from '../testing/programs.ts';

const orders = (objects: number) => ['large-heap', '--objects', String(objects)];
const figures = /control group, which uses [\d,]+ MB of its limit of [\d,]+ MB/;

test('a heap snapshot keeps within the memory limit, and says what it lacks', (context) =>
  withLimitedWorkload(context, orders(2_000_000), async ({ pid, leaveRoom, kills }) => {
    const folder = tempFolder();
    const record = (...flags: string[]) => dotflame(['record', '--heap', '-p', String(pid), '-o', folder, ...flags]);
    for (const [room, flags, cause] of [
      [60, ['--buffersize', '2000'], /lost [\d,]+ events/],
      [10, ['--buffersize', '2000'], /was not paused/],
    ] as const) {
      leaveRoom(room);
      const { exitCode, stderr } = await record(...flags);
      expect([kills(), exitCode, readdirSync(folder)]).toEqual([0, 65, []]);
      expect(stderr).toMatch(cause);
      expect(stderr).toMatch(figures);
      expect(stderr).not.toContain('larger --buffersize');
    }
    const dump = await dotflame(['record', '--dump', '-p', String(pid), '-o', folder]);
    expect([dump.exitCode, dump.stderr, readdirSync(folder)]).toEqual([65, expect.stringMatching(figures), []]);
    // A copy of its memory lies outside its limit.
    for (const [room, flags] of [
      [10, []],
      [400, ['--buffersize', '2000']],
    ] as const) {
      leaveRoom(room);
      const { stdout: file } = await record(...flags);
      expect([kills(), statSync(file).mode & 0o777]).toEqual([0, 0o600]);
      const { types } = await dotflameJson('heap', file, '--json');
      expect(types).toContainEqual(expect.objectContaining({ name: expect.stringMatching(/Line$/), count: 1_000_000 }));
    }
  }));

test("a helper in the program's own group gets nothing killed, however little room there is", (context) =>
  withLimitedWorkload(context, orders(1_000_000), async ({ pid, leaveRoom, kills, inside }) => {
    const exitCodes: unknown[] = [];
    for (const room of [50, 100, 170, 400]) {
      leaveRoom(room);
      exitCodes.push((await dotflame(['record', '--heap', '-p', String(pid), '-o', tempFolder()], inside)).exitCode);
      expect(kills()).toBe(0);
    }
    expect([exitCodes[0], exitCodes[3]]).toEqual([65, 0]);
  }));

test('stacks copies only what fits beside the program, and writes no dump that may not', (context) =>
  withLimitedWorkload(context, orders(3_000_000), async ({ pid, leaveRoom, kills, inside }) => {
    const stacks = (...flags: string[]) => dotflame(['stacks', '-p', String(pid), '--json', ...flags], inside);
    leaveRoom(150);
    const { source, threads, warnings } = JSON.parse((await stacks('--max-pause', '10s')).stdout);
    expect([source, JSON.stringify(threads)]).toEqual(['attach', expect.stringContaining('LargeHeap.Hold')]);
    expect(warnings).toMatchObject([{ code: 'awaits-incomplete', message: expect.stringMatching(figures) }]);
    const { exitCode, stderr } = await stacks('--source', 'dump');
    expect([exitCode, stderr, kills()]).toEqual([65, expect.stringMatching(figures), 0]);
  }));

test('the events of a recorder that stalls fit beside the program', (context) =>
  withLimitedWorkload(context, ['exception-flood'], async ({ pid, leaveRoom, kills }) => {
    leaveRoom(40);
    const recording = dotflame(['record', '--every-event', '-p', String(pid), '-o', tempFolder()]);
    await once(recording.stderr, 'data');
    const recorder = Number(readFileSync(`/proc/${recording.pid}/task/${recording.pid}/children`, 'utf8'));
    process.kill(recorder, 'SIGSTOP');
    await sleep(8000).finally(() => process.kill(recorder, 'SIGCONT'));
    await sleep(1000);
    recording.stdin.end('\n');
    const { warnings } = await dotflameJson('top', (await recording).stdout, '--json');
    expect([kills(), warnings.join()]).toEqual([0, expect.stringContaining('events were lost')]);
  }));
