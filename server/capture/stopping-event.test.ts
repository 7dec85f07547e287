import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dotflame, dotnet, tempFolder, workloadDll } from '../testing/programs.ts';
import { openProfile } from '../testing/recordings.ts';
import { stoppingEventOf } from './stopping-event.ts';

const runtime = 'Microsoft-Windows-DotNETRuntime';
const stopped = 'The stopping event ended the recording';

async function record(seconds: number, event: string[], flags: string[] = []) {
  const file = join(tempFolder(), 'out.nettrace');
  const stopping = event.map(
    (value, index) => `--stopping-event-${['provider-name', 'event-name', 'payload-filter'][index]}=${value}`,
  );
  const command = [dotnet, workloadDll, 'hot-loop', '--seconds', String(seconds)];
  return { file, ...(await dotflame(['record', '-o', file, ...flags, ...stopping, '--', ...command])) };
}

const jit = ['--providers', `${runtime}:0x10:5`, '--profile', 'dotnet-sampled-thread-time'];

test.each([
  [[runtime], []],
  [['System.Runtime', 'EventCounters'], []],
  [[runtime, 'Method/JittingStarted', 'MethodName:Checksum'], jit],
])('%j ends the recording, which is whole', async (event, flags) => {
  const { file, exitCode, stderr } = await record(170, event, flags);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining(stopped)]);
  expect((await openProfile(file)).warnings.map(({ code }) => code)).not.toContain('cut-short');
});

test.each([[[runtime, 'No/Such']], [[runtime, 'Method/JittingStarted', 'MethodName:Checksum,MethodNameSpace:Other']]])(
  '%j matches nothing',
  async (event) => {
    const { exitCode, stderr } = await record(1.5, event, jit);
    expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining('stopping event')]);
  },
);

test('a field that the event lacks is reported with those that it has', async () => {
  const { exitCode, stderr } = await record(4, [runtime, 'Method/JittingStarted', 'Nome:x'], jit);
  expect([exitCode, stderr]).toEqual([0, expect.stringMatching(/has no field Nome .*MethodName/)]);
  expect(stderr).not.toContain(stopped);
});

test('a provider that is not recorded is wrong usage', async () => {
  expect(await record(1, ['Shop'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--providers') });
});

test.each(['ExceptionMessage', 'Password'])('%s is not recorded, so stopping at it is wrong usage', async (field) => {
  const refusal = { exitCode: 2, stderr: expect.stringContaining('--keep-sensitive') };
  expect(await record(1, [runtime, 'Exception/Start', `${field}:x`])).toMatchObject(refusal);
});

test('each flag needs the one before it, and a value may hold colons', () => {
  const named = { stoppingEventProviderName: 'P', stoppingEventEventName: 'E' };
  expect(() => stoppingEventOf({ stoppingEventEventName: 'E' })).toThrow('needs --stopping-event-provider-name');
  expect(() => stoppingEventOf({ stoppingEventPayloadFilter: 'a:b' })).toThrow('needs --stopping-event-event-name');
  expect(() => stoppingEventOf({ ...named, stoppingEventPayloadFilter: 'a' })).toThrow('field:value');
  expect(stoppingEventOf({ ...named, stoppingEventPayloadFilter: 'a:b:c,d:' })?.payload).toEqual({ a: 'b:c', d: '' });
});
