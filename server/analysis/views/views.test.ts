import { expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../contract/query.ts';
import { runQuery } from '../../queries/run.ts';
import { ask, drawProfile, graphAsText } from '../../testing/drawn-profile.ts';
import { sumColumn } from '../support/sums.ts';
import { findCallers } from './tables/callers.ts';
import { buildHotspots } from './tables/hotspots.ts';
import { listThreads } from './threads/threads.ts';
import { buildTimeline } from './threads/timeline.ts';
import { buildCallTree } from '../select/tree/call-tree.ts';

const page = { offset: 0, limit: 10 };
const profile = drawProfile(`
  1: Shop.Program.Main;Shop.Tree.Walk;Shop.Tree.Walk;Shop.Tree.Walk;Lib!Text.Fmt.Pad 60
  1: Shop.Program.Main;Shop.Tree.Walk 10
  1: Shop.Program.Main;Lib!Text.Fmt.Pad 20
  2: Shop.Mail.Send;System.Private.CoreLib!System.Threading.Thread.Sleep 85
  2: Shop.Mail.Send 5
  3: System.Private.CoreLib!System.Threading.PortableThreadPool+GateThread.GateThreadStart 90
`);
const keyOf = (name: string) => ask(profile)[0].methods.keyOf(profile.functions.name.indexOf(name));
const table = (query: Partial<Query>) =>
  buildHotspots(...ask(profile, query), 'inclusive', page).rows.map(
    (row) => `${row.method.displayName} ${row.inclusive}/${row.exclusive}`,
  );

test('callers and callees count a recursive call once', () => {
  const side = (which: 'callers' | 'callees') =>
    findCallers(...ask(profile, { selected: keyOf('Shop.Tree.Walk') }), which, page);
  const lines = (which: 'callers' | 'callees') => side(which).rows.map((row) => `${row.method.label} ${row.inclusive}`);
  expect(side('callers').subject).toMatchObject({ inclusive: 70, exclusive: 10 });
  expect(lines('callers')).toEqual(['Program.Main 70', 'Tree.Walk 60']);
  expect(lines('callees')).toEqual(['Tree.Walk 60', 'Fmt.Pad 60']);
});

test('hotspots group by type, namespace and assembly, each stack counting once', () => {
  expect(table({ group: 'type' })).toEqual(['Shop.Program 90/0', 'Text.Fmt 80/80', 'Shop.Tree 70/10', 'Shop.Mail 5/5']);
  expect(table({ group: 'namespace' })).toEqual(['Shop 95/15', 'Text 80/80']);
  expect(table({ group: 'assembly' })).toEqual(['App 95/15', 'Lib 80/80']);
});

test('a bottom-up drill-down scopes the tables to the stacks that end that way', () => {
  const path = [keyOf('Text.Fmt.Pad'), keyOf('Shop.Program.Main')];
  expect(table({ direction: 'bottom-up', path })).toEqual(['Shop.Program.Main 20/0', 'Text.Fmt.Pad 20/20']);
});

test('the call tree opens along the hot path, and a row on it can be closed', () => {
  const tree = (...expand: string[]) => buildCallTree(...ask(profile, { expand }));
  expect(graphAsText(tree())).toEqual(['(all) 95', '  Program.Main 90', '  Mail.Send 5 (5 own)']);
  const hot = tree('*top');
  expect(hot.frames.filter((row) => row.hot).map(({ inclusive }) => inclusive)).toEqual([95, 90, 70, 60, 60, 60]);
  expect(tree('*top', `-${hot.frames[1].id}`).frames).toHaveLength(3);
});

test('the call tree opens the widest way to a search match, unless an open row shows one', () => {
  const forked = drawProfile('Main;Big 90\nMain;A;Goal;Below 6\nMain;B;Goal 4');
  const rowsFor = (search: string) => graphAsText(buildCallTree(...ask(forked, { search }))).map((row) => row.trim());
  expect(rowsFor('goal')).toEqual(['(all) 100', 'Main 100', 'Big 90 (90 own)', 'A 6', 'Goal 6', 'B 4']);
  expect(rowsFor('main')).toEqual(['(all) 100', 'Main 100']);
});

test('threads are ordered by work and named by role', () => {
  expect(listThreads(profile, defaultQuery, page).rows.map(({ name, total }) => `${name} ${total}`)).toEqual([
    'Main 90',
    'Mail.Send 5',
    'Pool gate 0',
  ]);
});

test('the timeline holds all running and blocked time, each where it happened', () => {
  const { active, blocked, durationMs } = buildTimeline(profile, { ...defaultQuery, thread: ['2'] });
  expect([durationMs, sumColumn(active), sumColumn(blocked)]).toEqual([90, expect.closeTo(5), expect.closeTo(85)]);
  expect(active.findIndex(Boolean)).toBe(283);
});

test('the report stays short for a huge profile, and names in it stay text', () => {
  const deep = Array.from({ length: 20_000 }, (_, index) => `f${index}`).join(';');
  const wide = Array.from({ length: 500 }, (_, index) => `${'Long'.repeat(200)}${index} 1`).join('\n');
  const profile = drawProfile(`${deep} 200\n${wide}\n<b>a|b\`</b> 9000`);
  const report = runQuery('report', [profile], { ...defaultQuery, snapshot: '/home/me/x.nettrace' }, {}).markdown;
  expect(report.length).toBeLessThan(8000);
  expect(report).toContain('| `` <b>a\\|b`</b> `` |');
  expect(report).toContain('**\\<b\\>a\\|b\\`\\</b\\> takes 92.8%');
  expect(report).not.toContain('/home/me');
});
