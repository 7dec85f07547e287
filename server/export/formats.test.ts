import { expect, test } from 'vitest';
import { buildGraph } from '../analysis/select/tree/graph.ts';
import { defaultQuery, type Query } from '../contract/query.ts';
import type { Dataset } from '../model/dataset.ts';
import { ask, drawProfile, graphAsText } from '../testing/drawn-profile.ts';
import { readBytes, stacksOf } from '../testing/read-text-support.ts';
import { chromium } from './chromium.ts';
import { collapsed } from './collapsed.ts';
import { packProfile, unpackProfile } from './portable-profile.ts';
import { ShownStacks } from './shown-stacks.ts';
import { speedscope } from './speedscope.ts';

const profile = drawProfile(`
  7: Main;Load;Parse 4
  7: Main;Save 3
  7: Main;Load 2
  9: Work;Parse 1`);
const stacksUnder = (changes: Partial<Query>, source: Dataset = profile) =>
  new ShownStacks(source, { ...defaultQuery, ...changes });
const keysOf = (...names: string[]) =>
  names.map((name) => ask(profile)[0].methods.keyOf(profile.functions.name.indexOf(name)));
const text = (pieces: Iterable<string>) => [...pieces].join('');

test.each([speedscope, chromium])('%o keeps threads and times, cut to the range', (write) => {
  const { threads, metrics, warnings } = readBytes(text(write(stacksUnder({ range: [0, 8] }), '')));
  expect(warnings).toEqual([]);
  expect(threads.map(({ id }) => id)).toEqual(['7', '9']);
  expect([...(metrics[0].rows.startMs ?? [])]).toEqual([0, 4, 7, 0]);
  expect([...metrics[0].rows.weight]).toEqual([4, 3, 1, 1]);
});

test('what is filtered out leaves a gap in time', () => {
  const stacks = stacksUnder({ range: [1, 9], path: keysOf('Main', 'Load') });
  const { events } = JSON.parse(text(speedscope(stacks, ''))).profiles[0];
  expect(events.map(({ type, at }: Record<string, string>) => type + at).join(' ')).toBe('O1 O1 C4 C4 O7 C9');
});

test('a source without times gets none', () => {
  const stacks = stacksUnder({}, readBytes('a;b 2\na;c 3\n'));
  expect(JSON.parse(text(speedscope(stacks, ''))).profiles).toMatchObject([{ type: 'sampled', unit: 'none' }]);
  expect(JSON.parse(text(chromium(stacks, ''))).otherData.layout).toContain('Not a timeline');
});

test('a drill-down chooses the stacks that its tables count', () => {
  const under = (changes: Partial<Query>) => stacksOf(readBytes(text(collapsed(stacksUnder(changes)))), 1e-3);
  expect(under({ path: keysOf('Main', 'Load') })).toEqual({ Load: 2, 'Load;Parse': 4 });
  expect(under({ direction: 'bottom-up', path: keysOf('Parse') })).toEqual({ 'Main;Load;Parse': 4, 'Work;Parse': 1 });
});

test('collapsed stacks have whole counts that add up, whatever the names', () => {
  const odd = drawProfile('A;B 0.0014\nA;C 0.0014\nA;D 0.0012');
  odd.functions.module.fill('');
  odd.functions.name.splice(1, 3, '#a', 'b;c', 'd\r\ne');
  expect(text(collapsed(stacksUnder({}, odd)))).toBe('_#a;b:c 1\n_#a;d  e 2\n_#a;D 1\n');
});

test('a packed view draws the same graph', () => {
  const [view, query] = ask(profile);
  expect(buildGraph(unpackProfile(packProfile(view, query)), query)).toEqual(buildGraph(view, query));
});

test('a view with too many nodes gathers the narrowest, and says so', () => {
  const [view, query] = ask(profile);
  const graph = buildGraph(unpackProfile(packProfile(view, query, 4)), query);
  expect(graphAsText(graph).map((line) => line.trim())).toEqual([
    '(all) 10',
    'Main 9',
    'Load 6 (2 own)',
    'Parse 4 (4 own)',
    '[gathered calls] 3 (3 own)',
    '[gathered calls] 1 (1 own)',
  ]);
  expect(graph.notices).toEqual([expect.stringContaining('40.0% of the total')]);
});

test('gathering spares the drill-down', () => {
  const [view, query] = ask(profile, { path: keysOf('Work') });
  expect(graphAsText(buildGraph(unpackProfile(packProfile(view, query, 4)), query))).toEqual([
    'Work 1',
    '  Parse 1 (1 own)',
  ]);
});
