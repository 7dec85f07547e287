import { unzipSync, zipSync } from 'fflate';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { withIncident } from '../testing/incidents.ts';
import { dotflame, dotflameJson, dotnet, inputs, isWindows, tempFolder, workloadDll } from '../testing/programs.ts';
import { withReadyWorkload, withWorkload } from '../testing/workload.ts';

// Enough for all steps on a busy machine, and too little to make them much longer.
const patient = ['--duration', '75s'];
const diagnose = (pid: number, ...flags: string[]) =>
  dotflameJson('diagnose', '-p', String(pid), '-o', tempFolder(), '--json', ...flags);
const capturesOf = ({ steps }) => steps.map(({ capture, file }) => (file ? capture : `no ${capture}`));

async function untilSaid({ stderr }, pattern: RegExp) {
  for await (const line of createInterface({ input: stderr })) if (pattern.test(line)) return;
  throw new Error(`It never said ${pattern}.`);
}

test('a leak is named from two heaps, in one archive of ordinary files, and is gone in a build without it', async () => {
  const result = await withWorkload(['leak-static'], async ({ pid, afterVisits }) => {
    await afterVisits(100);
    return diagnose(pid, ...patient, '--max-pause', '20s');
  });
  const [cause, [archive]] = [result.findings[0], result.files];
  expect(cause).toMatchObject({
    kind: 'static-collection',
    root: 'the static field Leaks.Sessions',
    isUncertain: false,
  });
  expect(capturesOf(result).filter((each) => each === 'heap')).toHaveLength(2);
  if (!isWindows) expect(statSync(archive).mode & 0o777).toBe(0o600);
  expect(readdirSync(join(archive, '..'))).toEqual([expect.stringMatching(/^Workload_\d+_\d+\.case\.zip$/)]);
  expect(Object.keys(unzipSync(readFileSync(archive)))).toEqual(['case.json', ...result.steps.map(({ file }) => file)]);
  const pair = await dotflameJson(
    'heap',
    `${archive}/${cause.snapshot}`,
    '--base',
    `${archive}/${cause.base}`,
    '--json',
  );
  expect(pair.findings[0].title).toBe(cause.title);
  expect((await dotflame(['report', archive])).stdout).toContain(`${cause.title}.\n  Impact:`);

  const again = await withWorkload(['churn'], async ({ pid, afterVisits }) => {
    await afterVisits(100);
    return diagnose(pid, '--check', archive, '--max-pause', '20s');
  });
  expect([again.check.outcome, capturesOf(again)]).toEqual(['gone', capturesOf(result)]);
  expect(again.ruledOut).toContain('a fast leak');
});

test('a deadlock needs only the stacks, explains the threads that never move, and remains when checked', () =>
  withReadyWorkload('deadlock', async ({ pid }) => {
    const result = await diagnose(pid);
    expect(result.findings).toMatchObject([{ kind: 'deadlock', isUncertain: false }]);
    expect(result.findings[0].consequences.map(({ kind }) => kind)).toContain('stuck');
    expect([capturesOf(result), result.ruledOut.includes('a deadlock')]).toEqual([['recording', 'stacks'], false]);
    expect((await diagnose(pid, '--check', result.files[0])).check.outcome).toBe('remains');
  }));

test.skipIf(isWindows)('a worker whose only await never ends is not called healthy', () =>
  withIncident('Unread', 10, async ({ pid }) => {
    const { findings, ruledOut } = await diagnose(pid, ...patient);
    expect(findings).toMatchObject([
      { title: 'None of your code was seen to run: 1 call in Unread.ImportAsync, awaiting a pipe', line: 16 },
    ]);
    expect(ruledOut).not.toContain('a deadlock');
  }),
);

test('a heap that would take too long a pause is skipped and named, and the leak is not ruled out', () =>
  withWorkload(['leak-static'], async ({ pid, afterVisits }) => {
    await afterVisits(100);
    const result = await diagnose(pid, ...patient, '--max-pause', '5ms');
    expect(capturesOf(result).filter((each) => /heap/.test(each))).toEqual(['no heap']);
    expect(result.unseen).toContainEqual(
      expect.stringMatching(/heap snapshot was not taken.*would pause.*--max-pause/),
    );
    expect(result.ruledOut).not.toContain('a fast leak');
  }));

test('a launched program runs on for the later steps', async () => {
  const result = await dotflameJson(
    'diagnose',
    '-o',
    tempFolder(),
    '--json',
    '--',
    dotnet,
    workloadDll,
    'deadlock',
    '--seconds',
    '120',
  );
  expect(result.findings[0].kind).toBe('deadlock');
});

test('of a program that ends early, the recording has its real length, and the later steps say why they are missing', async () => {
  const command = [dotnet, workloadDll, 'hot-loop', '--seconds', '2'];
  const { steps } = await dotflameJson('diagnose', '-o', tempFolder(), '--json', '--', ...command);
  expect(steps[0].endedAfterMs).toBeGreaterThan(1900);
  expect(steps[0].endedAfterMs).toBeLessThan(steps[0].durationMs);
  expect(steps[1].skipped).toMatch(/not taken\. The program had ended\.$/);
});

test.skipIf(isWindows)('Ctrl+C keeps what was learned', () =>
  withWorkload(['leak-static'], async ({ pid, afterVisits }) => {
    await afterVisits(100);
    const running = dotflame(['diagnose', '-p', String(pid), '-o', tempFolder(), '--json', ...patient]);
    await untilSaid(running, /^The stacks/);
    running.stderr.resume();
    running.kill('SIGINT');
    const { exitCode, stdout } = await running;
    const result = JSON.parse(stdout);
    expect([exitCode, capturesOf(result)[0]]).toEqual([0, 'recording']);
    expect(result.unseen).toContainEqual(expect.stringContaining('It was stopped first'));
  }),
);

test('--wait begins at a condition, and has the time before it', () =>
  withWorkload(['leak-static'], async ({ pid, afterVisits }) => {
    await afterVisits(100);
    const { steps, files } = await diagnose(pid, '--wait', 'memory>1MB', '--duration', '5s');
    expect(steps[0].fired).toMatch(/^memory is .* \(memory>1MB\)$/);
    expect((await dotflame(['report', `${files[0]}/${steps[0].file}`])).stdout).toContain('memory is');
  }));

test('a case of version 1 opens, and a newer or a damaged one names its fault', async () => {
  const text = readFileSync(join(inputs, 'cases', 'version-1.case.json'), 'utf8');
  const open = (content: string) => {
    const file = join(tempFolder(), 'a.case.zip');
    writeFileSync(file, zipSync({ 'case.json': Buffer.from(content) }));
    return dotflame(['report', file]);
  };
  expect((await open(text)).stdout).toMatch(/^Session grew by .*Leaks\.Sessions.*Source: +Leaks\.cs:13.*Ruled out: /s);
  expect((await open(text.replace('"version": 1', '"version": 2'))).stderr).toContain('update dotflame');
  expect((await open(text.replace('"snapshot": "', '"snapshot": "../'))).stderr).toContain('/findings/0/snapshot');
});

test.each([
  [['-p', '1', '--', 'dotnet'], 'not both'],
  [['-p', '1', '--duration', '1s'], 'from 5s to 1h'],
  [['--wait', '--', 'dotnet'], 'needs a running process'],
])('diagnose refuses %j', async (flags, message) => {
  expect(await dotflame(['diagnose', ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
