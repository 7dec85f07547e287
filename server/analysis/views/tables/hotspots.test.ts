import { expect, test } from 'vitest';
import type { Query } from '../../../contract/query.ts';
import { ask, drawProfile } from '../../../testing/drawn-profile.ts';
import { buildHotspots } from './hotspots.ts';

const profile = drawProfile(`
  Main;Walk;Walk;Leaf 6
  Main;Walk 4
  Main;Lib!Other;Leaf 5
  Main;Lib!Other;[Garbage collection] 3
`);

function table(name: 'inclusive' | 'exclusive', query: Partial<Query> = {}, page = { offset: 0, limit: 10 }) {
  return buildHotspots(...ask(profile, query), name, page);
}
const lines = ({ rows }: ReturnType<typeof table>) =>
  rows.map((row) => `${row.method.label} ${row.inclusive}/${row.exclusive}`);

test('recursion counts once, and only methods are rows', () => {
  expect(lines(table('inclusive'))).toEqual(['Main 18/0', 'Leaf 11/11', 'Walk 10/4', 'Other 8/0']);
  expect(table('exclusive').outsideMethods).toEqual([{ name: '[Garbage collection]', exclusive: 3 }]);
});

test('each table counts its own kind of samples', () => {
  const walk = { inclusiveFilter: 'walk', exclusiveFilter: 'walk' };
  expect([table('inclusive', walk).rows[0].count, table('exclusive', walk).rows[0].count]).toEqual([10, 4]);
});

test('sorting, filtering and paging reach every method', () => {
  expect(lines(table('exclusive', { exclusiveSort: '-name' }, { offset: 1, limit: 2 }))).toEqual([
    'Other 8/0',
    'Main 18/0',
  ]);
  expect(lines(table('exclusive', { exclusiveSort: '-module' }, { offset: 0, limit: 1 }))).toEqual(['Other 8/0']);
  expect(table('inclusive', { inclusiveFilter: 'lib' }).rowCount).toBe(1);
});

test('drilling down rescopes the tables', () => {
  const [main, , walk] = table('inclusive').rows.map(({ method }) => method.key);
  const scoped = table('exclusive', { path: [main, walk] });
  expect(lines(scoped)).toEqual(['Leaf 6/6', 'Walk 10/4']);
  expect([scoped.scopeTotal, scoped.total]).toEqual([10, 18]);
});

test("the framework's internals are folded, unless they are asked for or all that there is", () => {
  const linq = 'System.Linq!System.ToList;System.Linq!System.MoveNext';
  const folded = (stack: string, query: Partial<Query> = {}) => {
    const page = { offset: 0, limit: 10, folded: true };
    const { rows, foldedCount } = buildHotspots(...ask(drawProfile(`${stack} 5`), query), 'inclusive', page);
    return [rows.map(({ method }) => method.shortLabel).join(), foldedCount];
  };
  expect(folded(`Main;${linq};Select`)).toEqual(['Main,ToList,Select', 1]);
  expect(folded(`Main;${linq}`, { inclusiveFilter: 'M' })).toEqual(['Main,ToList,MoveNext', 0]);
  expect(folded(linq)).toEqual(['ToList,MoveNext', 0]);
});
