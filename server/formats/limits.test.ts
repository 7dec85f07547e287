import { zipSync } from 'fflate';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '../model/limits.ts';
import { tempFolder } from '../testing/programs.ts';
import { readBytes } from '../testing/read-text-support.ts';
import { contentsOf } from './contents.ts';

const csv = 'Timestamp,Provider,Counter Name,Counter Type,Mean/Increment\n';
const twoReadings = '2026-12-26 09:00:00,a,b,Metric,1\n2026-12-26 09:00:01,a,b,Metric,1\n';
const perf = 'a 1 5.000000: 1 cpu-clock:\n\t4a10 b (c)\n\n';
const xmlFunction = '<Function FQN="a" TotalTime="1" OwnTime="1"/>';
const report = `<Report>${xmlFunction}`;

/** Protobuf, for bodies of under 128 bytes. */
const field = (number: number, body = '') => String.fromCharCode(number * 8 + 2, body.length) + body;
const [id, value, line, label] = ['\x08\x01', '\x10\x01', field(4, '\x08\x01'), field(3, '\x08\x01\x10\x01')];
const pprof = field(1, id + value) + field(6) + field(6, 'cpu') + field(5, `${id}${value}\x20\x01\x28\x01`);
const withLocation = pprof + field(4, id + line);

test.each<[keyof typeof limits, string, string, string]>([
  ['skippedLines', 'a counters CSV', csv, 'x\n'],
  ['skippedLines', 'counters in JSON', '{"TargetProcess":"a","Events":[', '{},'],
  ['skippedLines', 'dotnet-stack', 'Thread (0x1):\n', 'x\n'],
  ['skippedLines', 'perf', perf, 'x\n'],
  ['localTimes', 'a counters CSV', csv, twoReadings],
  ['stackFrames', 'dotnet-stack', 'Thread (0x1):\n', 'a!b()\n'],
  ['jsonValues', 'saved stacks', '{"format":"dotflame-stacks","threads":[', '{},'],
  ['nesting', 'JSON', '{"TargetProcess":"a","x":', '['],
  ['nesting', 'XML', report, '<a>'],
  ['reportedStacks', 'XML', report, '<a/>'],
  ['elementBytes', 'XML', `${report}<a`, ' a=""'],
  ['namesakes', 'XML', report, xmlFunction],
  ['tableEntries', "pprof's locations", pprof, field(4)],
  ['sampleValues', 'pprof', pprof, field(2, value)],
  ['sampledFrames', 'pprof', withLocation, field(2, id + value)],
  ['sourceFrames', 'pprof', withLocation, field(2, id.repeat(25) + value)],
  ['labels', 'pprof', pprof, field(2, label.repeat(20) + value)],
  ['usedChars', 'pprof', pprof, field(2, label + value)],
])('the limit %s stops %s', (name, _, start, repeated) => {
  // Reaching a real limit takes seconds.
  const { most, of } = limits[name];
  Object.assign(limits[name], { most: 15 });
  onTestFinished(() => void Object.assign(limits[name], { most }));
  expect(() => readBytes(start + repeated.repeat(30))).toThrow(`limit of 15 ${of}`);
});

test('a zip whose entries claim more bytes than it has is refused', async () => {
  const file = join(tempFolder(), 'a.zip');
  const bytes = Buffer.from(zipSync({ a: Buffer.from('a;b 1\n'), b: Buffer.from('a;b 1\n') }));
  for (const entry of [bytes.indexOf('PK\x01\x02'), bytes.lastIndexOf('PK\x01\x02')])
    bytes.writeUInt32LE(bytes.length - 80, entry + 20);
  writeFileSync(file, bytes);
  expect(await contentsOf(file)).toMatchObject([{ refusal: expect.stringContaining('larger than itself') }]);
});
