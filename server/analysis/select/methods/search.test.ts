import { expect, test } from 'vitest';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import { runQuery } from '../../../queries/run.ts';
import { drawProfile } from '../../../testing/drawn-profile.ts';

const profile = drawProfile(`Main;Cart.Add 5\nMain;Cart.AddAll 3\nMain;Mail.Send 2\nMain;${'a'.repeat(60)}_ 1`);

function filterTable(changes: Partial<Query>) {
  const query = { ...defaultQuery, ...changes };
  const { rows, notices } = runQuery('hotspots', [profile], query, { table: 'exclusive', offset: 0, limit: 10 });
  return { labels: rows.map(({ method }) => method.label), notices };
}

test('a filter is a regular expression only on request', () => {
  expect(filterTable({ exclusiveFilter: 'add$|send' }).labels).toEqual([]);
  expect(filterTable({ exclusiveFilter: 'add$|send', regex: true }).labels).toEqual(['Cart.Add', 'Mail.Send']);
});

test.each([
  ['(', 'is not valid'],
  ['^(a+)+$', 'took too long and was stopped'],
])('the expression %s matches nothing, and says why', (exclusiveFilter, reason) => {
  expect(filterTable({ exclusiveFilter, regex: true })).toEqual({
    labels: [],
    notices: [expect.stringContaining(reason)],
  });
});

test('a search for a space marks nothing', () => {
  const marked = (search: string) =>
    runQuery('graph', [profile], { ...defaultQuery, search }, {}).frames.filter((frame) => frame.marked).length;
  expect([marked(' '), marked('cart')]).toEqual([0, 2]);
});
