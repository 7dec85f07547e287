import { expect, test } from 'vitest';
import { defaultQuery, formatQuery, parseQuery } from './query.ts';

test('a view survives its URL, whatever its texts hold', () => {
  const query = {
    ...defaultQuery,
    snapshot: 'a b/ü&=#%+.dtp',
    thread: ['1', 'x,y'],
    path: ['a1', '12~b2'],
    search: 'Main(',
    inclusiveSort: 'name' as const,
  };
  expect(parseQuery(new URLSearchParams(formatQuery(query)))).toEqual(query);
});

test('defaults are left out of the URL', () => {
  expect(formatQuery({ ...defaultQuery, snapshot: 'team/x.dtp', path: ['a', 'b'] })).toBe(
    'snapshot=team/x.dtp&path=a.b',
  );
});

test('a bad value is refused by name, or reported and replaced by the default', () => {
  const parameters = new URLSearchParams('inclusiveSort=colour');
  expect(() => parseQuery(parameters)).toThrow(/"colour" is not a valid inclusiveSort/);
  const problems: string[] = [];
  expect(parseQuery(parameters, (problem) => problems.push(problem))).toEqual(defaultQuery);
  expect(problems).toHaveLength(1);
});
