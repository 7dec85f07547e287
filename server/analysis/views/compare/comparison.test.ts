import { expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { ask, drawProfile } from '../../../testing/drawn-profile.ts';
import { buildChangeGraph, buildChangeTable } from './changes.ts';
import { compareRuns } from './comparison.ts';
import { findHistorySubject } from './history.ts';

function compare(before: Dataset, after: Dataset, changes: Partial<Query> = {}) {
  const query = { ...defaultQuery, ...changes };
  const comparison = compareRuns({ before: [before], after: [after] }, query);
  const { rows } = buildChangeTable(comparison, query, { offset: 0, limit: 20 });
  return {
    graph: buildChangeGraph(comparison, query),
    rows: rows.map((row) => `${row.method.label} ${row.before}>${row.after} ${row.presence}`),
  };
}

test.each([
  ['A+<Load>d__3.MoveNext()', 'A+<Load>d__4.MoveNext()'],
  ['A+<>c.<Load>b__3_0(int32)', 'A+<>c__DisplayClass5_1.<Load>b__2(int32)'],
  [
    'A.<Load>g__Parse|3_0(value class <>c__DisplayClass3_0&)',
    'A.<Load>g__Parse|4_1(value class <>c__DisplayClass4_0&)',
  ],
  ['System.Linq.il!A.B()', 'system.linq!A.B()'],
  ['List`1.Add(!0)', 'List`1[System.__Canon].Add(!0)'],
  ['A.B(value class N.Outer+Inner)', 'A.B(value class Inner)'],
])('%s is %s', (before, after) => {
  expect(compare(drawProfile(`${before} 5`), drawProfile(`${after} 7`)).rows).toEqual([
    expect.stringMatching(/ 5>7 both$/),
  ]);
});

const before = drawProfile('Main;Old 300\nMain;Run(int32) 100\nMain;A+<Go>d__1.MoveNext();Run(bool) 100');
const after = drawProfile('Main;Fresh 100\nMain;Run(int32) 500\nMain;A+<Go>d__2.MoveNext();Run(bool) 400');

test('overloads stay apart, and new and vanished methods are rows and frames', () => {
  const { rows, graph } = compare(before, after);
  expect(rows.slice(0, 4)).toEqual(['Run 100>500 both', 'Run 100>400 both', 'Old 300>0 vanished', 'Fresh 0>100 new']);
  expect(graph.frames.find(({ method }) => graph.methods[method].label === 'Old')).toMatchObject({
    before: 300,
    after: 0,
  });
  expect(compare(before, after, { only: 'vanished', scale: 'shares' }).rows).toEqual(['Old 0.6>0 vanished']);
});

test('frames too narrow on both sides together are gathered, and can be searched and zoomed into', () => {
  const was = drawProfile('Main;Wide 4000\nMain;Both 6\nMain;Gone 3');
  const is = drawProfile('Main;Wide 4000\nMain;Both 6\nMain;Come 2');
  const drawn = ({ frames, methods }: ReturnType<typeof buildChangeGraph>) =>
    frames.map((frame) => `${methods[frame.method]?.label ?? 'smaller'} ${frame.before}>${frame.after}`);
  const { graph } = compare(was, is, { search: 'gone' });
  expect(drawn(graph).slice(2)).toEqual(['Wide 4000>4000', 'Both 6>6', 'smaller 3>2']);
  expect(graph.frames.filter(({ marked }) => marked)).toMatchObject([{ method: -1 }]);
  const zoomed = compare(was, is, { path: [graph.methods[1].key, '-2'] }).graph;
  expect(drawn(zoomed)).toEqual(['Main 3>2', 'Gone 3>0', 'Come 0>2']);
});

test("a filter made of one side's key applies to both", () => {
  const key = ask(after)[0].methods.keyOf(after.functions.name.indexOf('A+<Go>d__2.MoveNext'));
  expect(compare(before, after, { focus: key }).graph).toMatchObject({
    notices: [],
    frames: [{ before: 100, after: 400 }, {}, {}],
  });
});

test('a method that one side lacks is named, not keyed, in its notice', () => {
  const key = ask(after)[0].methods.keyOf(after.functions.name.indexOf('Fresh'));
  expect(compare(before, after, { focus: key }).graph.notices).toEqual([
    'Before: This snapshot has no method "Fresh".',
  ]);
});

test('lambdas that fall together say so', () => {
  const two = drawProfile('A+<>c.<Add>b__3_0() 5\nA+<>c.<Add>b__3_1() 7');
  expect(compare(drawProfile('A+<>c.<Add>b__4_0() 9'), two).rows).toEqual(['A.Add.lambdas 9>12 both']);
  const selected = ask(two)[0].methods.keyOf(2);
  expect(findHistorySubject(two, { ...defaultQuery, selected })?.label).toBe('A.Add.lambdas');
});

test('one thread against several of its name gets a notice', () => {
  const pool = () => drawProfile('1: Serve 500\n2: Serve 500');
  expect(compare(pool(), pool(), { thread: ['1'] }).graph.notices).toEqual([expect.stringContaining('has 2 threads')]);
  expect(compare(pool(), pool(), { thread: ['1', '2'] }).graph.notices).toEqual([]);
});

test('unlike things get a notice', () => {
  const noticeFor = (other: Dataset) => compare(other, after).graph.notices[0];
  expect(noticeFor(drawProfile('Main 900', { payloadType: 'tracing' }))).toMatch(/traced/);
  expect(noticeFor(drawProfile('Main 9000'))).toMatch(/differ in length/);
  expect(compare(drawProfile('Main 900', { timeUnit: 'samples' }), after).graph).toMatchObject({
    scale: 'shares',
    notices: [expect.stringMatching(/only their shares/)],
  });
});

test('a biased recording against an exact one has a notice, unlike two exact ones', () => {
  const [biased, perf, ptrace] = (['runtime', 'perf', 'ptrace'] as const).map((sampler) =>
    drawProfile('Main 900', { sampler }),
  );
  const codes = (was: Dataset, is: Dataset) => compare(was, is).graph.noticeDetails.map(({ code }) => code);
  expect([codes(biased, perf), codes(perf, biased), codes(perf, ptrace)]).toEqual([
    ['samplers-differ'],
    ['samplers-differ'],
    [],
  ]);
});

test('several runs give their mean, and what lies within their spread is folded', () => {
  const runs = (...pairs: number[][]) =>
    pairs.map(([steady, jumpy]) => drawProfile(`Steady ${steady}\nJumpy ${jumpy}\nBulk 20000`));
  const comparison = compareRuns(
    { before: runs([2000, 1000], [2020, 4000]), after: runs([3000, 2000], [3020, 6000]) },
    defaultQuery,
  );
  expect(buildChangeTable(comparison, defaultQuery, { offset: 0, limit: 20, folded: true })).toMatchObject({
    rows: [{ method: { label: 'Steady' }, before: 2010, after: 3010 }],
    foldedCount: 2,
  });
});
