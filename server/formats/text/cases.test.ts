import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { SampleType } from '../../model/dataset.ts';
import { exclusiveOf, readBytes, stacksOf, totalOf, warningsOf } from '../../testing/read-text-support.ts';

const input = (name: string) => readFileSync(join(import.meta.dirname, '../../testing/inputs/cases', name));
const typesOf = ({ metrics: [{ rows }] }) => [...rows.weight].map((weight, row) => [weight, rows.sampleType[row]]);

describe("PerfView's thread time", () => {
  test("off the core is the caller's own, and groups go by their entry", () => {
    const text = input('perfview-grouped.speedscope.json').toString();
    const profile = readBytes(text);
    expect(stacksOf(profile)).toEqual({
      '[ntdll];Shop.Program.Main;Shop.Cart.Sum': 900,
      '[ntdll];Shop.Program.Main;Shop.Db.Query;[system.data]': 3100,
    });
    expect(typesOf(profile)).toEqual([
      [900, SampleType.onCpu],
      [3100, SampleType.offCpu],
    ]);
    expect(profile.description.sampler).toBe('kernel');
    expect([profile.description.stackCap, profile.warnings]).toEqual([undefined, []]);
    const { functions } = readBytes(text.replaceAll('"frame":9', '"frame":5'));
    expect([functions.module.at(-1), functions.name.at(-1)]).toEqual(['mscorlib', 'System.Threading.Monitor.Wait']);
  });

  test.each([
    'HARD_FAULT',
    'DiskFile: C:\\a.db;DISK_TIME',
    'NETWORK (probably) From: 127.0.0.1 To: 127.0.0.1;NETWORK_TIME (probably)',
    'BLOCKED on CPU 1 UNBLOCKED on CPU 2 IDLE CPUS = 0;READIED_TIME (waiting for cpu)',
    'READIED BY TID(4) Shop (7);Shop!Shop.Signal() (READIED_BY);BLOCKED_TIME',
  ])('%s is off the core', (leaves) => {
    const profile = readBytes(`Thread (1);A!T.M();${leaves} 3\nThread (2);A!T.M();CPU_TIME 2\nThread (2);A!T.M() 1\n`);
    expect(stacksOf(profile)).toEqual({ 'T.M': 6 });
    expect(typesOf(profile).sort()).toEqual([
      [1, SampleType.unknown],
      [2, SampleType.onCpu],
      [3, SampleType.offCpu],
    ]);
  });

  test("without a wait is told from dotnet-trace's by its threads' clocks", () => {
    expect(typesOf(readBytes('Thread (1) CPU=2ms;A!T.M();CPU_TIME 2\n'))).toEqual([[2, SampleType.onCpu]]);
    expect(typesOf(readBytes('Thread (1);A!T.M();CPU_TIME 2\n'))).toEqual([[2, SampleType.managed]]);
  });
});

test('suffixes and the labels before a process are no part of a stack', () => {
  const text = input('suffixes.folded').toString().replaceAll('Args: ', 'Args: --key a;b');
  const profile = readBytes(`${text}7;web;nginx;epoll_wait_[k] 5\n`);
  expect(stacksOf(profile)).toEqual({
    'Shop.Program.Main;Shop.Cart+<TotalAsync>d__3.MoveNext;Shop.Cart.Sum': 300,
    'System.Threading.Thread.StartCallback;System.Threading.PortableThreadPool+GateThread.GateThreadStart;System.Threading.WaitHandle.WaitOneNoCheck': 700,
    '7;web;nginx;epoll_wait': 5,
  });
  expect(profile.functions.name).not.toContain('dotnet');
  expect(profile.description.commandLine).toBe('--key a;b');
  expect(readBytes(input('suffixes.folded')).threads.map(({ id }) => id)).toEqual(['1', '9']);
});

test.each([1, 7, Infinity])('a line break in a JSON string is kept, with a warning (chunks of %d)', (chunkBytes) => {
  const profile = readBytes(input('newline.speedscope.json'), chunkBytes);
  expect(exclusiveOf(profile)).toEqual({
    'Shop.Api.Get': 200.25,
    'Event Net/Info message="Method: GET\r\n Accept: text\r\n"': 799.75,
  });
  expect(warningsOf(profile)).toEqual(['json-repaired']);
});

test('a negative count is skipped, with a warning, even on a last line without an end', () => {
  const text = input('negative-count.folded').toString();
  for (const profile of [readBytes(text), readBytes(text.trimEnd())]) {
    expect(totalOf(profile)).toBe(20);
    expect(profile.warnings).toEqual([{ code: 'lines-skipped', message: expect.stringContaining('line 3') }]);
  }
});

test('a dynamic method is the same in every run', () => {
  const line = (address: string) => `A!T.Main();A!dynamicClass.Rule(pMT: ${address},int64) 2\n`;
  const profile = readBytes(line('0x7f990643d118') + line('00007FF8A1B2C3D0'));
  expect(profile.functions.signature).toEqual(['', '()', '([type],int64)']);
  expect(exclusiveOf(profile)).toEqual({ 'dynamicClass.Rule': 4 });
});

describe.each(['speedscope', 'chromium'])("dotnet-trace's %s export of a native loop's callbacks", (format) => {
  const text = gunzipSync(input(`callbacks.${format}.json.gz`)).toString();

  test('says that the time between them is hidden', () => {
    expect(readBytes(text).warnings).toEqual([
      { code: 'gaps-hidden', message: expect.stringContaining('1,818 ms under Probe.P.OnTap, which') },
    ]);
  });

  test("warns of the finalizer thread only if it stays in the program's code", () => {
    const finalizer = text.replaceAll('Probe.P.OnTap', 'System.GC.RunFinalizers');
    expect(warningsOf(readBytes(finalizer))).toEqual(['gaps-hidden']);
    expect(warningsOf(readBytes(finalizer.replace(/"Probe(?=[!"])/g, '"System.Private.CoreLib')))).toEqual([]);
  });

  test('has no warning if the same stacks begin where a thread does', () => {
    expect(readBytes(text.replaceAll('Probe.P.OnTap', 'System.Threading.Thread.StartCallback')).warnings).toEqual([]);
  });
});
