import { expect, test } from 'vitest';
import { ask, drawProfile, graphAsText } from '../../../testing/drawn-profile.ts';
import { buildGraph } from './graph.ts';

const profile = drawProfile(`
  1: Main;Walk;Walk;Leaf 6
  1: Main;Walk 4
  2: Main;Other 6990
`);
const keyOf = (label: string) =>
  buildGraph(...ask(profile, { thread: ['1'] })).methods.find((method) => method.label === label)?.key ?? '';

test('threads are merged, and frames too narrow to draw are gathered so that sums hold', () => {
  expect(graphAsText(buildGraph(...ask(profile)))).toEqual([
    '(all) 7000',
    '  Main 7000',
    '    Other 6990 (6990 own)',
    '    Walk 10 (4 own)',
    '      (smaller) 6',
  ]);
});

test('they appear on drilling down', () => {
  const graph = buildGraph(...ask(profile, { path: [keyOf('Main'), keyOf('Walk')] }));
  expect(graphAsText(graph)).toEqual(['Walk 10 (4 own)', '  Walk 6', '    Leaf 6 (6 own)']);
  expect(graph.breadcrumb.map(({ method }) => method.label)).toEqual(['Main', 'Walk']);
  expect(graph.notices).toEqual([]);
});

test('"smaller calls" can be zoomed into, however small they are', () => {
  const lopsided = drawProfile('Big 100000\nSmall 2\nSmaller;Leaf 1');
  expect(graphAsText(buildGraph(...ask(lopsided, { path: ['-1'] })))).toEqual([
    '(all) 3',
    '  Small 2 (2 own)',
    '  Smaller 1',
    '    Leaf 1 (1 own)',
  ]);
});

test('a path that is gone falls back to its nearest ancestor', () => {
  const graph = buildGraph(...ask(profile, { path: [keyOf('Main'), 'gone', keyOf('Leaf')] }));
  expect(graphAsText(graph)[0]).toBe('Main 7000');
  expect(graph.notices).toEqual([expect.stringContaining('nearest ancestor, Main')]);
});

test('search is plain text in any case, counts recursion once and covers what is not drawn', () => {
  expect(buildGraph(...ask(profile, { search: 'wALK' })).matches).toMatchObject({ methodCount: 1, inclusive: 10 });
  const graph = buildGraph(...ask(profile, { search: 'leaf' }));
  expect(graph.matches).toMatchObject({ methodCount: 1, inclusive: 6 });
  expect(graph.frames.filter(({ marked }) => marked)).toMatchObject([{ method: -1 }]);
});

test('search takes parentheses and parameters in either spelling', () => {
  const overloads = drawProfile('T.Run(int32) 1\nT.Run(bool) 2\nT.Runner() 4');
  const found = (search: string) => buildGraph(...ask(overloads, { search })).matches?.inclusive;
  expect([found('Run('), found('Run(int)'), found('run(int32'), found('.*')]).toEqual([3, 1, 1, 0]);
});

test('the graph is bounded however wide the profile is', () => {
  const lines = Array.from({ length: 900 }, (_, index) => `A${index};B;C;D;E 1`);
  const { frames } = buildGraph(...ask(drawProfile(lines.join('\n'))));
  expect(frames.length).toBeLessThan(1600);
  expect(frames.filter(({ parent }) => parent === 0).reduce((sum, frame) => sum + frame.inclusive, 0)).toBe(900);
});

test('a path 20,000 frames deep fits in a URL and leads to the same frame', () => {
  const names = Array.from({ length: 20_000 }, (_, index) => `f${index}`);
  const deep = drawProfile(`${names.join(';')} 10`);
  const [view] = ask(deep);
  const path = names.map((name) => view.methods.keyOf(deep.functions.name.indexOf(name)));
  const shortPath = buildGraph(...ask(deep, { path })).breadcrumb.map(({ step }) => step);
  expect(shortPath.join('.').length).toBeLessThan(1000);
  expect(graphAsText(buildGraph(...ask(deep, { path: shortPath })))).toEqual(['f19999 10 (10 own)']);
});
