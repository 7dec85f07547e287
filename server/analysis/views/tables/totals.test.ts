import { expect, test } from 'vitest';
import { defaultQuery } from '../../../contract/query.ts';
import { drawProfile } from '../../../testing/drawn-profile.ts';
import { filterProfile } from '../../select/filters/filtered-profile.ts';
import { regroupWholeTotals, totalsOver, wholeScope } from './totals.ts';

test('a group whose members call each other counts their stack once, whichever way it is summed', () => {
  const profile = filterProfile(drawProfile('Main;A;B;A 5\nMain;B 3\nMain;C;C 2\nMain 1'), defaultQuery);
  const { name } = profile.methods.functions;
  const [a, b, c] = ['A', 'B', 'C'].map((each) => name.indexOf(each));
  const groupOf = Int32Array.from(name, (_, fn) => (fn === b ? a : fn));

  const regrouped = regroupWholeTotals(profile, name.length, groupOf);
  const figuresOf = (group) => Object.values(regrouped).map((column) => column[group]);
  expect([a, b, c, name.indexOf('Main')].map(figuresOf)).toEqual([
    [8, 8, 8, 8],
    [0, 0, 0, 0],
    [2, 2, 2, 2],
    [11, 1, 1, 11],
  ]);
  expect(totalsOver(profile.tree, wholeScope(profile), name.length, groupOf)).toEqual(regrouped);
});
