import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chartedVitals, computeVitals } from '../../dotnet/vitals.ts';
import type { Dataset } from '../../model/dataset.ts';
import { corpus, skipCorpus } from '../../testing/programs.ts';
import { readBytes, warningsOf } from '../../testing/read-text-support.ts';

const header = 'Timestamp,Provider,Counter Name,Counter Type,Mean/Increment\n';
const csvAt = (...times: string[]) =>
  header + times.map((time) => `${time},System.Runtime,CPU Usage (%),Metric,12.5\n`).join('');
const countersIn = (content: string | Buffer) => readBytes(content, 97).runtime?.counters ?? [];

test.each([
  ['en-US', '12/26/2026 12:59:59\u202fPM', '12/26/2026 1:00:01\u202fPM', '2026-12-26T12:59:59'],
  ['en-US at midnight', '1/2/2026 11:59:59 PM', '1/3/2026 12:00:01 AM', '2026-01-02T23:59:59'],
  ['en-GB at midnight', '01/02/2026 23:59:59', '02/02/2026 00:00:01', '2026-02-01T23:59:59'],
  ['de-DE', '26.12.2026 12:59:59', '26.12.2026 13:00:01', '2026-12-26T12:59:59'],
  ['fi-FI', '26.12.2026 9.59.59', '26.12.2026 10.00.01', '2026-12-26T09:59:59'],
  ['bg-BG', '26.12.2026 г. 11:59:59', '26.12.2026 г. 12:00:01', undefined],
  ['ko-KR', '2026. 12. 26. 오전 11:59:59', '2026. 12. 26. 오후 12:00:01', '2026-12-26T11:59:59'],
  ['vi-VN', '26/12/2026 11:59:59 CH', '27/12/2026 12:00:01 SA', '2026-12-26T23:59:59'],
  ['th-TH', '26/12/2569 23:59:59', '27/12/2569 0:00:01', '2026-12-26T23:59:59'],
  ['fa-IR', '1405/06/31 23:59:59', '1405/07/01 0:00:01', undefined],
  ['the end of summer time', '2026-10-25 02:59:59', '2026-10-25 02:00:01', '2026-10-25T02:59:59'],
])('the times of %s are two seconds apart', (_, first, second, startedAt) => {
  const { description, runtime } = readBytes(csvAt(first, second));
  expect([runtime?.counters[0].timeMs, description.startedAt]).toEqual([[0, 2000], startedAt]);
});

test('an ambiguous date is not guessed: it is left out, or refused where the charts depend on it', () => {
  const oneDay = readBytes(csvAt('06/05/2026 09:24:14'));
  expect([oneDay.description.startedAt, warningsOf(oneDay)]).toEqual([undefined, ['ambiguous-date']]);
  expect(() => readBytes(csvAt('01/02/2026 09:00:00', '03/02/2026 09:00:00'))).toThrow('dates are ambiguous');
  expect(() => readBytes(csvAt('12/26/2026 9:24'))).toThrow('no seconds');
});

test.each([
  ['decimal commas without quotes', (text: string) => text.replaceAll('12.5', '12,5')],
  ['semicolons', (text: string) => text.replaceAll(',', ';').replaceAll('12.5', '12,5')],
  ['quotes', (text: string) => text.replace(/[^,\n]+/g, '"$&"').replaceAll('12.5', '12,5')],
  ['CRLF and UTF-16', (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  [
    'rows in reverse',
    (text: string) =>
      header +
      text
        .split(/(?<=\n)/)
        .slice(1)
        .reverse()
        .join(''),
  ],
])('a CSV with %s reads as the clean one', (_, change) => {
  const clean = csvAt('2026-12-26 09:00:00', '2026-12-26 09:00:01');
  expect(countersIn(clean)).toMatchObject([{ name: 'CPU Usage', unit: '%', values: [12.5, 12.5] }]);
  expect(countersIn(change(clean))).toEqual(countersIn(clean));
});

test('a last line that breaks off is left out, with a warning', () => {
  const whole = csvAt('2026-12-26 09:00:00', '2026-12-26 09:00:01');
  for (const lost of [2, 20]) {
    const broken = readBytes(whole.slice(0, -lost - 1));
    expect([broken.runtime?.counters[0].values, warningsOf(broken)]).toEqual([[12.5], ['cut-short']]);
  }
});

const saved = (name: string) => readBytes(readFileSync(join(import.meta.dirname, '../../testing/inputs/saved', name)));
const valuesOf = (dataset: Dataset) => dataset.runtime?.counters.flatMap(({ values }) => values);
const csvOf = (delimiter: string, ...numbers: string[]) =>
  csvAt(...numbers.map((_, second) => `2026-12-26 09:00:0${second}`))
    .replaceAll(',', delimiter)
    .replaceAll('12.5', () => numbers.shift() as string);

test.each([
  ['extra-column', []],
  ['index-column', []],
  ['padded', []],
  ['type-line', []],
  ['total-row', ['(line 20)']],
  ['grouped-de', ['"2.410" in line 3 can be read in two ways']],
  ['grouped-us', ['"2,410" in line 3 can be read in two ways']],
])('counters-%s.csv reads as the clean file', (name, said) => {
  const { runtime, warnings } = saved(`counters-${name}.csv`);
  expect(runtime).toEqual(saved('counters.csv').runtime);
  expect(warnings.map(({ message }) => message)).toEqual(said.map((words) => expect.stringContaining(words)));
});

test('an empty cell costs only its reading', () => {
  const dataset = saved('counters-empty-cell.csv');
  expect(valuesOf(dataset)?.sort()).toEqual(valuesOf(saved('counters.csv'))?.slice(1).sort());
  expect(dataset.warnings).toEqual([{ code: 'lines-skipped', message: expect.stringContaining('(line 2)') }]);
});

test.each([
  [',', ['2.410', '0.5'], [2.41, 0.5], false],
  [',', ['"2,410"', '0.5'], [2410, 0.5], false],
  [',', ['"2,410"', '"0,5"'], [2.41, 0.5], false],
  [',', ['"2,410"', '"1,234,567"'], [2410, 1_234_567], false],
  [',', ['2,410', '7'], [2.41, 7], true],
  [';', ['1.001', '1.234,5'], [1001, 1234.5], false],
  [';', ['2,410', '7'], [2.41, 7], true],
  [';', ['1\u202f234,5', "1'234"], [1234.5, 1234], false],
  [';', ['0.5', '12.345.678'], [0.5, 12_345_678], true],
])('between %j, the numbers %j are %j', (delimiter, numbers, values, isGuess) => {
  const dataset = readBytes(csvOf(delimiter, ...numbers));
  expect([valuesOf(dataset), warningsOf(dataset)]).toEqual([values, isGuess ? ['ambiguous-number'] : []]);
});

test('lines that cannot be read are named, and an open quote takes no other line with it', () => {
  const text = csvOf(',', '1', 'n/a', '"3', '4', '5', '6"', '7').replace('2026-12-26 09:00:04', '2026-13-45 09:00:04');
  const dataset = readBytes(`Counters of Shop\n${text}`);
  expect(valuesOf(dataset)).toEqual([1, 4, 7]);
  expect(dataset.warnings[0].message).toContain('(lines 1, 4, 5, 7, 8)');
});

test('columns are found by their titles, and a name keeps its commas', () => {
  const time = '2026-12-26 09:00:00';
  for (const text of [
    `Mean/Increment,Counter Type,Counter Name,Provider,Timestamp\n1.5,Metric,"a,b[c=d]",Shop,${time}\n`,
    `,${header.trim()},Host\n0,${time},Shop,a,b[c=d],Metric,1,5,7\n`,
  ])
    expect(countersIn(text)).toMatchObject([{ provider: 'Shop', name: 'a,b', tags: 'c=d', values: [1.5] }]);
});

test('a gap is told, and a long interval is none', () => {
  const at = (...times: string[]) => readBytes(csvAt(...times.map((time) => `2026-12-26 09:${time}`))).warnings;
  expect(at('00:00', '00:02', '00:04', '27:04', '27:06')).toEqual([
    { code: 'readings-gap', message: expect.stringContaining('no readings for 27 minutes, from 4 seconds after') },
  ]);
  expect(at('00:00', '05:00', '10:00', '16:00')).toEqual([]);
});

test("an older runtime's time in GC is charted, and is not taken for its pauses", () => {
  const text = csvAt('2026-12-26 09:00:00').replace('CPU Usage', '% Time in GC since last GC');
  const vitals = computeVitals(countersIn(text));
  expect([vitals.gc, chartedVitals(vitals)]).toMatchObject([undefined, [{ unit: '%', values: [12.5] }]]);
});

test('in JSON, NaN and Infinity are no readings, and one that lacks its time is named', () => {
  const events = ['1', 'NaN', '-Infinity', 'Infinity', 'null', '"NaN"', '2', '3'].map(
    (value, second) =>
      `{ "timestamp": "${second === 7 ? '' : `2026-12-26T09:00:0${second}Z`}", "provider": "Shop", "name": "ratio", "value": ${value} }`,
  );
  const dataset = readBytes(`{ "TargetProcess": "Shop", "Events": [${events.join()}]}`, 1);
  expect(valuesOf(dataset)).toEqual([1, 2]);
  expect(dataset.warnings).toEqual([{ code: 'lines-skipped', message: expect.stringContaining('(reading 8)') }]);
});

test('the readings of a collection add up even if a second begins among them', () => {
  const row = (second: number, mode: string) =>
    `2026-12-26 09:00:0${second},System.Runtime,dotnet.process.cpu.time (s / 2 sec)[cpu.mode=${mode}],Rate,1\n`;
  const cores = '2026-12-26 09:00:00,System.Runtime,dotnet.process.cpu.count ({cpu}),Metric,4\n';
  const text = header + cores + row(0, 'user') + row(1, 'system') + row(2, 'user') + row(3, 'system');
  expect(computeVitals(countersIn(text)).cpu).toMatchObject({ timeMs: [0, 2000], values: [25, 25] });
});

test('JSON that was never closed gives the readings before its end', () => {
  const event =
    '{ "timestamp": "2026-12-26T09:00:00.5000000+01:00", "provider": "Shop", "name": "orders ({order} / 1 sec)", "tags": "a=b", "counterType": "Rate", "value": 3 },';
  const dataset = readBytes(`{ "TargetProcess": "Shop", "Events": [${event}${event.slice(0, 60)}`);
  expect(dataset.runtime?.counters).toMatchObject([{ name: 'orders', tags: 'a=b', intervalMs: 1000, values: [3] }]);
  expect([dataset.description.startedAt, warningsOf(dataset)]).toEqual(['2026-12-26T08:00:00.500Z', ['cut-short']]);
});

test.skipIf(skipCorpus)("a user's CSV gives every row, and its queue, which is a rate, is no vital", () => {
  const bytes = readFileSync(join(corpus, 'counters', 'floss-counter.csv'));
  const counters = countersIn(bytes);
  expect(counters.flatMap(({ values }) => values)).toHaveLength(bytes.toString().trim().split('\n').length - 1);
  expect(Object.keys(computeVitals(counters))).toEqual([
    'cpu',
    'memory',
    'heap',
    'allocation',
    'gc',
    'contention',
    'cores',
    'finished',
    'collected',
    'holes',
    'committed',
  ]);
});

test('the time for which a WebSocket was open is not the latency of the slowest route', () => {
  const series = (tags: string, seconds: number) => ({
    ...{ provider: 'Microsoft.AspNetCore.Hosting', name: 'http.server.request.duration', displayName: '', unit: 's' },
    ...{ tags: `${tags},Percentile=95`, timeMs: [0], values: [seconds] },
  });
  const { latency } = computeVitals([
    series('http.request.method=GET,http.response.status_code=101', 4),
    series('http.request.method=CONNECT,http.response.status_code=200', 4),
    series('http.request.method=GET,http.response.status_code=200', 0.5),
  ]);
  expect(latency.values).toEqual([500]);
});
