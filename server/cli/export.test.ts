import { parse } from 'csv-parse/sync';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import protobuf from 'protobufjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { exportFormatNames } from '../contract/export-formats.ts';
import { dotflame, dotflameJson, examples, inputs, shopStacks, tempFolder, writeDtp } from '../testing/programs.ts';
import { exclusiveOf, readBytes, totalOf } from '../testing/read-text-support.ts';

const service = join(examples, 'shop-service.nettrace');
const allocations = join(examples, 'shop-allocations.nettrace');
const expected = JSON.parse(readFileSync(join(inputs, 'expected.json'), 'utf8'));
let shop: string;
beforeAll(async () => {
  shop = await writeDtp(join(tempFolder(), 'shop.dtp'), shopStacks, '--tracing');
});

async function exported(snapshot: string, format: string, ...flags: string[]) {
  const file = join(tempFolder(), 'exported');
  const { exitCode, stderr } = await dotflame(['export', snapshot, '--format', format, '--out', file, ...flags]);
  expect(exitCode, stderr).toBe(0);
  return { file, stderr, bytes: readFileSync(file) };
}

type Row = Record<'name' | 'displayName' | 'module' | 'signature', string> & Record<'inclusive' | 'exclusive', number>;
const top = (snapshot: string, ...flags: string[]): Promise<{ total: number; unit: string; rows: Row[] }> =>
  dotflameJson('top', snapshot, '--json', '-n', '100000', ...flags);
const identity = ({ module, name, signature }: Row) => `${module}!${name}${signature}`;

/** From profile.proto in github.com/google/pprof. */
const pprofSchema = protobuf.parse(`syntax = "proto3";
  message Profile { repeated ValueType sample_type = 1; repeated Sample sample = 2; repeated Location location = 4;
    repeated Function function = 5; repeated string string_table = 6; }
  message ValueType { int64 type = 1; int64 unit = 2; }
  message Sample { repeated uint64 location_id = 1; repeated int64 value = 2; repeated Label label = 3; }
  message Label { int64 key = 1; int64 str = 2; }
  message Location { uint64 id = 1; repeated Line line = 4; }
  message Line { uint64 function_id = 1; }
  message Function { uint64 id = 1; int64 name = 2; int64 system_name = 3; }`);

function readPprof(bytes: Buffer) {
  const type = pprofSchema.root.lookupType('Profile');
  const profile = type.toObject(type.decode(gunzipSync(bytes)), { longs: Number, defaults: true });
  const strings: string[] = profile.stringTable;
  expect(strings.lastIndexOf('')).toBe(0);
  const names = new Map<number, string>();
  for (const { id, name } of profile.function) names.set(id, strings[name]);
  const locations = new Map<number, string>();
  for (const { id, line } of profile.location) locations.set(id, names.get(line[0].functionId) as string);
  const exclusive: Record<string, number> = {};
  const labels = new Set<string>();
  let [total, depth] = [0, 0];
  for (const { locationId, value, label } of profile.sample) {
    const leaf = locations.get(locationId[0]) as string;
    exclusive[leaf] = (exclusive[leaf] ?? 0) + value[0];
    total += value[0];
    depth = Math.max(depth, locationId.length);
    for (const { key, str } of label) labels.add(`${strings[key]}=${strings[str]}`);
  }
  const [{ type: sampleType, unit }] = profile.sampleType;
  return { type: `${strings[sampleType]}/${strings[unit]}`, exclusive, total, depth, labels };
}

describe.each([
  ['speedscope', 1],
  ['Chromium', 1],
  ['collapsed', 1000],
])('%s', (format, scale) => {
  test.each([
    ['a .dtp', () => shop, []],
    ['a .nettrace', () => service, []],
    ['a raw .nettrace', () => service, ['--state', 'all', '--show-plumbing', '--show-gc-polls']],
    ['a range of a .nettrace', () => service, ['--range', '500.3-900.7', '--just-my-code']],
  ])('of %s reads back to the same hotspots', async (_, snapshot, flags) => {
    const { file } = await exported(snapshot(), format, ...flags);
    const [before, after] = await Promise.all([
      top(snapshot(), ...flags),
      top(file, '--state', 'all', '--show-plumbing', '--show-gc-polls'),
    ]);
    expect(before.rows.length).toBeGreaterThan(3);
    expect(after.total / scale).toBeCloseTo(before.total, 2);
    const readBack = new Map(after.rows.map((row) => [identity(row), row]));
    for (const row of before.rows) {
      expect((readBack.get(identity(row))?.exclusive ?? 0) / scale, row.name).toBeCloseTo(row.exclusive, 1);
      expect((readBack.get(identity(row))?.inclusive ?? 0) / scale, row.name).toBeCloseTo(row.inclusive, 1);
    }
  });

  test('keeps the states that were measured', async () => {
    const recording = join(examples, 'orders-service.nettrace.gz');
    const { file } = await exported(recording, format, '--raw');
    for (const state of ['running', 'blocked', 'preempted']) {
      const [before, after] = await Promise.all([top(recording, '--state', state), top(file, '--state', state)]);
      expect([before, after]).toMatchObject([{ stateSource: 'measured' }, { stateSource: 'measured' }]);
      expect(after.total / scale, state).toBeCloseTo(before.total, 0);
    }
  });

  test("keeps a .dtp's time outside managed code idle", async () => {
    const stacks = 'Main;App!App.Work();[Native code] 30\nMain;[Native code] 60\nSleeper;[Native code] 110';
    const { file } = await exported(await writeDtp(join(tempFolder(), 'x.dtp'), stacks), format, '--raw');
    expect([(await top(file)).total, (await top(file, '--state', 'idle')).total]).toEqual([30 * scale, 170 * scale]);
  });
});

describe.each(['markup.folded', 'deep.folded'])('%s', (name) => {
  const snapshot = join(inputs, name);
  const { total, exclusive } = expected[name];

  test.each(['speedscope', 'chromium', 'collapsed'])('survives %s', async (format) => {
    const profile = readBytes((await exported(snapshot, format)).bytes);
    expect(totalOf(profile)).toBeCloseTo(total);
    expect(exclusiveOf(profile)).toEqual(exclusive);
  });

  test('survives pprof', async () => {
    const profile = readPprof((await exported(snapshot, 'pprof')).bytes);
    expect(profile).toMatchObject({ type: 'samples/count', total, depth: name === 'deep.folded' ? 20_000 : 2 });
    expect(Object.values(profile.exclusive).sort()).toEqual(Object.values(exclusive).sort());
  });

  test('survives CSV, without formulas', async () => {
    const rows = parse<Record<string, string>>((await exported(snapshot, 'csv')).bytes, { columns: true });
    expect(rows).toHaveLength(name === 'deep.folded' ? 20_000 : 5);
    expect(rows.flatMap(Object.values).filter((cell) => /^[=+\-@\t\r]/.test(cell))).toEqual([]);
    const own = rows.map((row) => [row.recorded_name.replace(/^'/, ''), Number(row.exclusive_samples)]);
    expect(Object.fromEntries(own.filter(([, samples]) => samples))).toEqual(exclusive);
  });
});

test('pprof has wall time in nanoseconds, by thread', async () => {
  const profile = readPprof((await exported(shop, 'pprof')).bytes);
  expect(profile).toMatchObject({ type: 'wall/nanoseconds', total: 1000e6 });
  expect(profile.exclusive).toMatchObject({ 'Shop.Cart.Total(int)': 300e6, 'Shop.Mail.Tiny()': 0.1e6 });
  expect([...profile.labels]).toEqual(expect.arrayContaining(['thread_name=Main', 'thread_name=Mailer']));
});

test('pprof that is written in several parts reads as one profile', async () => {
  const snapshot = join(tempFolder(), 'wide.folded');
  writeFileSync(snapshot, Array.from({ length: 3000 }, (_, leaf) => `${'a;'.repeat(99)}f${leaf} 2\n`).join(''));
  const profile = readPprof((await exported(snapshot, 'pprof')).bytes);
  expect(profile).toMatchObject({ total: 6000, depth: 100, exclusive: { f0: 2, f2999: 2 } });
});

test('allocations stay bytes', async () => {
  const flags = ['--metric', 'allocations'];
  const { total } = await top(allocations, ...flags);
  const profile = readPprof((await exported(allocations, 'pprof', ...flags)).bytes);
  expect(profile).toMatchObject({ type: 'alloc_space/bytes', total: Math.round(total) });
  const readBack = await top((await exported(allocations, 'speedscope', ...flags)).file, '--state', 'all');
  expect(readBack.unit).toBe('bytes');
  expect(readBack.total).toBeCloseTo(total, 1);
});

test('CSV has every row of the table', async () => {
  const { bytes } = await exported(shop, 'csv');
  const rows = parse<Record<string, string>>(bytes, { columns: true, record_delimiter: '\r\n' });
  expect(rows.map(({ name }) => name)).toEqual((await top(shop)).rows.map(({ displayName }) => displayName));
  expect(rows[0]).toMatchObject({ exclusive_milliseconds: '350', exclusive_percent: '35', calls: '900' });
});

test('says when the default leaves out waiting, which --raw keeps', async () => {
  expect((await exported(service, 'speedscope')).stderr).toMatch(/Waiting \(.*%.* --state all/);
  const { stderr, bytes } = await exported(service, 'speedscope', '--raw');
  expect(stderr).not.toContain('Waiting');
  expect(totalOf(readBytes(bytes))).toBeCloseTo((await top(service, '--state', 'all')).total, 2);
});

test('no format holds the folder or the command line', async () => {
  const snapshot = join(tempFolder(), 'run.folded');
  writeFileSync(snapshot, 'Process64 app (7) Args: --token hunter2;Thread (3);App!A.Main();App!A.Work() 5\n');
  for (const format of exportFormatNames) {
    const { bytes } = await exported(snapshot, format);
    const embedded = /id="report">([^<]+)/.exec(String(bytes))?.[1] ?? '';
    const packed = format === 'html' ? Buffer.from(embedded, 'base64') : format === 'pprof' && bytes;
    const text = `${bytes}${packed ? gunzipSync(packed) : ''}`;
    expect(text).toContain('A.Work');
    expect(text).not.toContain('hunter2');
    expect(text).not.toContain(dirname(snapshot));
  }
});

test.each([
  [['--format', 'png'], 'Choose from html'],
  [['--format', 'csv', '--thread', 'nope'], 'no thread nope'],
  [['--format', 'csv', '--raw', '--state', 'idle'], 'cannot be used with'],
])('refuses %j', async (flags, message) => {
  const { exitCode, stdout, stderr } = await dotflame(['export', shop, ...flags]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toContain(message);
});

test.each([[[]], [['--out', '-']]])('refuses to write pprof to a terminal with %j', async (flags) => {
  const env = { NODE_OPTIONS: '--import=data:text/javascript,process.stdout.isTTY=true' };
  const { stdout, stderr } = await dotflame(['export', shop, '--format', 'pprof', ...flags], { env });
  expect(stdout).toBe('');
  expect(stderr).toContain('add --out');
});
