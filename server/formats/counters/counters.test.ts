import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { computeVitals } from '../../dotnet/vitals.ts';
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

test('a last line that breaks off is left out, and a bad line elsewhere is an error', () => {
  const whole = csvAt('2026-12-26 09:00:00', '2026-12-26 09:00:01');
  for (const lost of [2, 20]) {
    const broken = readBytes(whole.slice(0, -lost - 1));
    expect([broken.runtime?.counters[0].values, warningsOf(broken)]).toEqual([[12.5], ['cut-short']]);
  }
  expect(() => readBytes(whole.replace('12.5', 'much'))).toThrow('damaged');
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
