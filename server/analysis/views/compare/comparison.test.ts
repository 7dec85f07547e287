import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diffAsText } from '../../../cli/diff-output.ts';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { ask, drawProfile } from '../../../testing/drawn-profile.ts';
import { examples } from '../../../testing/programs.ts';
import { openProfile } from '../../../testing/recordings.ts';
import { buildChangeGraph, buildChangeTable } from './changes.ts';
import { compareDatasets } from './comparison.ts';
import { runGate } from './gate.ts';
import { findHistorySubject } from './history.ts';

function compare(before: Dataset, after: Dataset, changes: Partial<Query> = {}) {
  const query = { ...defaultQuery, ...changes };
  const comparison = compareDatasets(before, after, query);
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

test.each([
  ['pass', 'growth below the limit', ['A 10800', 'A 10000']],
  ['pass', 'growth above the limit that noise explains', ['A 345', 'A 300']],
  ['pass', 'a small method that doubles', ['A 10000\nB 400', 'A 10000\nB 200']],
  ['pass', 'growth within the spread of the base runs', ['A 12500', 'A 8500', 'A 10000', 'A 11500']],
  ['pass', 'work that moved to a new method', ['A 9400\nB 600', 'A 10000']],
  ['fail', 'work that a new method added', ['A 10000\nB 800', 'A 10000']],
  ['fail', 'the same growth over steady base runs', ['A 12500', 'A 9900', 'A 10000', 'A 10100']],
  ['fail', 'one method that grows while the total holds', ['A 8000\nB 2000', 'A 9000\nB 1000']],
  ['fail', 'a slowdown too large for thin data to hide', ['A 2000', 'A 50']],
  ['inconclusive', 'thin data', ['A 60', 'A 50']],
  ['inconclusive', 'unnamed frames', ['[unnamed frame] 9000', 'A 5000']],
])('the gate says %s for %s', (verdict, _, runs) => {
  expect(
    runGate(
      runs.map((run) => drawProfile(run)),
      defaultQuery,
      { names: runs, limitPercent: 10 },
    ).verdict,
  ).toBe(verdict);
});

describe('a biased recording against an exact one', () => {
  const biased = drawProfile('Main;Copy 900\nMain;Cosines 100', { sampler: 'runtime' });
  const exact = (copyMs: number, sampler: 'perf' | 'ptrace' = 'perf') =>
    drawProfile(`Main;Copy ${copyMs}\nMain;Cosines 900`, { sampler });
  const gate = (...runs: Dataset[]) => runGate(runs, defaultQuery, { names: ['new', 'base'], limitPercent: 10 });
  const codes = (...[was, is]: Dataset[]) => compareDatasets(was, is, defaultQuery).notices.map(({ code }) => code);

  test('has a notice, unlike two exact ones', () => {
    expect([codes(biased, exact(100)), codes(exact(100), biased), codes(exact(100), exact(100, 'ptrace'))]).toEqual([
      ['samplers-differ'],
      ['samplers-differ'],
      [],
    ]);
  });

  test("passes the gate with a warning, whatever a method's growth", () => {
    const result = gate(exact(100), biased);
    expect(result.verdict).toBe('pass');
    expect(diffAsText({ ...result, failOn: ['running'], failOverPercent: 10, routes: [] })).toMatch(
      /WARNING: .*biased.*ignores methods/,
    );
  });

  test('is not needed to pass a build that is much faster, though one method grew', () => {
    const [base, fixed, same] = [
      [3000, 100],
      [500, 400],
      [2700, 400],
    ].map(([detect, clear]) => drawProfile(`Main;Detect ${detect}\nMain;Clear ${clear}`));
    expect([gate(fixed, base).verdict, gate(same, base).verdict]).toEqual(['pass', 'fail']);
  });

  test('still fails when the total grew', () => {
    expect(gate(exact(1000), biased).verdict).toBe('fail');
  });

  test('does not fail for the threads that only the exact one sees', () => {
    const withJit = drawProfile('Main;Cosines 1000\n2: [JIT threads];native![JIT compiler] 600', { sampler: 'perf' });
    expect(gate(withJit, biased).verdict).toBe('pass');
  });
});

test('a heap snapshot is not compared with a recording', async () => {
  const heap = await openProfile(join(examples, 'heap-after.gcdump'));
  const recording = drawProfile('Main;Work 5');
  expect(() => compareDatasets(heap, recording, defaultQuery)).toThrow('Only one side holds a heap');
  expect(() => compareDatasets(recording, heap, defaultQuery)).toThrow('Only one side holds a heap');
});
