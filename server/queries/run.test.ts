import { expect, test } from 'vitest';
import { runCancellable } from '../analysis/support/cancellation.ts';
import { describeFilters } from '../contract/filters.ts';
import { defaultQuery, type Query } from '../contract/query.ts';
import { timeRows } from '../model/dataset.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import { runQuery } from './run.ts';

const stacks = 'Main;Load;Parse 30\nMain;Save 10';
const page = { table: 'exclusive', offset: 0, limit: 10 } as const;
const queryWith = (changes: Partial<Query>) => ({ ...defaultQuery, snapshot: 'x.dtp', ...changes });

test('a metric that no code has heard of goes through tables, reports and exports by its own description', () => {
  const dataset = drawProfile(stacks);
  const info = { id: 'disk', label: 'Bytes written', unit: 'bytes', counts: 'none', pprofType: 'written' } as const;
  dataset.metrics.push({ info, rows: { ...timeRows(dataset), weight: Float64Array.of(1000, 3000) } });
  const query = queryWith({ metric: 'disk', state: 'blocked' });

  expect(runQuery('hotspots', [dataset], query, page)).toMatchObject({ metric: 'disk', unit: 'bytes', total: 4000 });
  expect(runQuery('report', [dataset], query, {}).markdown).toContain('Bytes written: 4.00 kB.');
  expect([...(runQuery('export', [dataset], query, { format: 'csv' }) as string[])][0]).toContain('exclusive_bytes');
});

test('filters that do not apply give notices with codes and values', () => {
  const query = queryWith({ metric: 'wait', thread: ['7'], hide: ['Gone'], fold: ['Lib'], measured: true });
  const { notices, noticeDetails } = runQuery('hotspots', [drawProfile(stacks)], query, page);
  expect(noticeDetails.map(({ code, values }) => [code, values])).toEqual([
    ['no-metric', { metric: 'wait' }],
    ['no-thread', { thread: '7' }],
    ['no-iterations', {}],
    ['no-method', { method: 'Gone' }],
    ['no-assembly', { assembly: 'Lib' }],
  ]);
  expect(notices).toEqual(noticeDetails.map(({ message }) => message));
});

test("a filter has the same words in its chip, an export's heading and the report", () => {
  const dataset = drawProfile(stacks);
  const [{ method }] = runQuery('hotspots', [dataset], defaultQuery, page).rows;
  const query = queryWith({ hide: [method.key], justMyCode: true });
  expect(describeFilters(query, () => method.label)).toEqual([
    { name: 'hide', text: 'Hidden: Parse', removal: { hide: [] } },
    { name: 'justMyCode', text: 'Just my code', removal: { justMyCode: false } },
  ]);
  const svg = [...(runQuery('export', [dataset], query, { format: 'svg' }) as string[])].join('');
  expect(svg).toContain('x.dtp: Running time (Hidden: Parse · Just my code)');
  expect(runQuery('report', [dataset], query, {}).markdown).toContain('`Hidden: Parse`, `Just my code`');
});

test('a query that is cancelled at any point leaves the next one right', () => {
  const query = queryWith({ direction: 'bottom-up', search: 'load' });
  const expected = runQuery('graph', [drawProfile(stacks)], query, {});
  let checkpoints = 0;
  runCancellable(
    () => ++checkpoints < 0,
    () => runQuery('graph', [drawProfile(stacks)], query, {}),
  );
  expect(checkpoints).toBeGreaterThan(10);
  for (let cancelAt = 1; cancelAt <= checkpoints; cancelAt++) {
    const dataset = drawProfile(stacks);
    let passed = 0;
    expect(() =>
      runCancellable(
        () => ++passed === cancelAt,
        () => runQuery('graph', [dataset], query, {}),
      ),
    ).toThrow('cancelled');
    expect(runQuery('graph', [dataset], query, {})).toEqual(expected);
  }
});
