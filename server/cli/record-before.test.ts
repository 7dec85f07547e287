import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SpanKind } from '../model/spans.ts';
import { callsProgram, secret, startCalls } from '../testing/calls.ts';
import { dotflame, dotflameJson, tempFolder } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';
import { withReadyWorkload, type RunningWorkload } from '../testing/workload.ts';

const never = ['--when', 'memory>500GB'];

/** Resolves once the recording is armed. */
async function arm(pid: number, flags: string[]) {
  const folder = tempFolder();
  const child = dotflame(['record', '-p', String(pid), '--duration', '500ms', '-o', folder, ...flags]);
  let printed = '';
  child.stderr.on('data', (text) => (printed += String(text)));
  await expect.poll(() => printed, { timeout: 60_000 }).toContain('keeping the last');
  return { child, folder, hasFired: () => printed.includes('note: At ') || child.exitCode !== null };
}

async function spike({ tell, untilLine }: RunningWorkload, seconds: number): Promise<void> {
  tell(String(seconds));
  await untilLine((line) => line.startsWith('Rebuilt'));
}

const namesIn = async (file: string, ...flags: string[]): Promise<string[]> =>
  (await dotflameJson('top', file, '--json', ...flags)).rows.map(({ name }: { name: string }) => name);

test('a spike that is over when the recording fires is in the snapshot, and is its finding', () =>
  withReadyWorkload('spike', async (workload) => {
    const { child } = await arm(workload.pid, [...never, '--before', '10m']);
    await spike(workload, 2);
    await sleep(1000);
    child.stdin.write('\n');
    const { stdout: file, exitCode } = await child;
    expect(exitCode).toBe(0);
    const { mark, recording, findings } = await dotflameJson('report', file, '--json');
    expect(mark.cause).toBe('the user asked');
    expect(recording.join()).toMatch(/triggered at .*: the user asked/);
    expect(JSON.stringify(findings[0])).toContain('RebuildSearchIndex');
    expect((await namesIn(file, '--range', `${Math.ceil(mark.atMs)}-1000000`)).join()).not.toContain('Rebuild');
  }));

test('a condition saves the spike that met it', () =>
  withReadyWorkload('spike', async (workload) => {
    // One busy core, even if other tests leave it only a tenth of that.
    const condition = `cpu>${10 / availableParallelism()}`;
    const { child, hasFired } = await arm(workload.pid, ['--when', condition, '--before', '10m']);
    do await spike(workload, 1.5).then(() => sleep(2000));
    while (!hasFired());
    const { stdout: file } = await child;
    const { mark } = await dotflameJson('report', file, '--json');
    expect(mark.cause).toMatch(/^cpu is [\d.]+% \(cpu>/);
    expect((await namesIn(file))[0]).toContain('RebuildSearchIndex');
  }));

test('a latency trigger holds the slow request, and none of its secrets', async () => {
  const service = await startCalls(callsProgram);
  try {
    const { child, hasFired } = await arm(service.pid, ['--when', 'latency>500ms', '--before', '10m', '--requests']);
    // The first may come before the watch has begun.
    do await fetch(`${service.address}/slow?ms=900&key=${secret}`).then(() => sleep(2500));
    while (!hasFired());
    const { stdout: file } = await child;
    const { spans, spanNames, description } = await openProfile(file);
    expect(description.mark?.cause).toMatch(/^latency is /);
    const slow = [...spans.kind.keys()].filter(
      (span) =>
        spans.kind[span] === SpanKind.request &&
        spans.endMs[span] - spans.startMs[span] > 500 &&
        spans.startMs[span] < (description.mark?.atMs ?? 0),
    );
    expect(spanNames[spans.name[slow[0]]]).toBe('GET /slow');
    expect(readFileSync(file).includes(Buffer.from(secret, 'utf16le'))).toBe(false);
  } finally {
    await service.end();
  }
});

test('a program that is killed leaves its last seconds, with the code and the waits from before them', () =>
  withReadyWorkload('spike', async (workload) => {
    const { child } = await arm(workload.pid, [...never, '--before', '4s']);
    const armedAtMs = Date.now();
    // The method is compiled long before what is kept.
    await spike(workload, 0.5);
    workload.tell('600');
    await sleep(9000);
    process.kill(workload.pid, 'SIGKILL');
    const { stdout: file, stderr, exitCode } = await child;
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining('ended while the recording was armed')]);
    const { description, warnings, threads, runtime } = await openProfile(file);
    expect(description.mark?.cause).toBe('the program ended');
    expect(Date.parse(description.startedAt ?? '')).toBeGreaterThan(armedAtMs + 4000);
    expect(description.durationMs).toBeLessThan(8000);
    expect(warnings.map(({ code }) => code).filter((code) => code !== 'sampler-fallback')).toEqual(['cut-short']);
    expect((await namesIn(file)).join()).toContain('RebuildSearchIndex');
    expect(runtime.counters.length).toBeGreaterThan(0);
    if (process.platform !== 'linux' || description.sampler === 'runtime') return;
    const finalizer = threads.find(({ systemName }) => systemName === '.NET Finalizer');
    const report = await dotflameJson('report', file, '--json');
    expect(report.stateSource).toBe('measured');
    expect(report.memory).toBeDefined();
    // This thread has waited since before the recording was armed.
    const all = await dotflameJson('parse', file);
    const waited = all.threadRoots.find(({ threadId }: { threadId: string }) => String(threadId) === finalizer?.id);
    expect(waited.inclusiveTime).toBeGreaterThan((description.durationMs ?? 0) / 2);
  }));

test.skipIf(process.platform === 'win32')('Ctrl+C while armed leaves nothing', () =>
  withReadyWorkload('spike', async ({ pid }) => {
    const { child, folder } = await arm(pid, never);
    child.kill('SIGINT');
    expect(await child).toMatchObject({ stdout: '', stderr: expect.stringContaining('Nothing was recorded') });
    expect(readdirSync(folder)).toEqual([]);
  }),
);
