import { expect, test } from 'vitest';
import { interpret } from '../analysis/derive/interpret.ts';
import { defaultQuery } from '../contract/query.ts';
import { FunctionKind } from '../model/dataset.ts';
import { drawProfile, withClocks } from '../testing/drawn-profile.ts';
import { runQuery } from './run.ts';

test('the commonest type of exception comes first, though each of its messages is unique', () => {
  const dataset = drawProfile('Main;Rare 30\nMain;Common 60');
  const { functions, metrics } = dataset;
  functions.kind = functions.name.map((name, fn) =>
    /Rare|Common/.test(name) ? FunctionKind.type : functions.kind[fn],
  );
  metrics.push({ rows: metrics[0].rows, info: { ...metrics[0].info, id: 'exceptions', hasStates: false } });
  const exceptionMessages = ['Rare', 'Common'].flatMap((type) =>
    Array.from({ length: 20 }, (_, id) => ({ type, message: `order ${id}`, count: 1 })),
  );
  dataset.runtime = { gcs: [], pauses: [], jit: [], threadPool: [], counters: [], exceptionMessages };
  const answer = runQuery('runtime', [dataset], defaultQuery, {});
  expect(answer.exceptions).toEqual({
    count: 90,
    types: [
      { name: 'Common', count: 60 },
      { name: 'Rare', count: 30 },
    ],
  });
  expect([...new Set(answer.exceptionMessages?.map(({ type }) => type))]).toEqual(['Common', 'Rare']);
});

test("a report says that it ignores a table's filter, and has no collections of all processes", () => {
  const dataset = { ...drawProfile('Main 500'), processChoice: { chosen: 'all', count: 2, busiest: [] } };
  const { markdown } = runQuery('report', [dataset], { ...defaultQuery, exclusiveFilter: 'List' }, {});
  expect(markdown).toMatch(/filter, "List", does not apply.*Each process has its own collections/s);
});

test('a pprof export of every state says that it cannot hold the measured ones', () => {
  const inferred = drawProfile('Main 100');
  const notesOf = (dataset: typeof inferred) =>
    runQuery('export/notes', [dataset], { ...defaultQuery, state: 'all' }, { format: 'pprof', isStateDefault: false });
  expect(notesOf(interpret(withClocks(inferred, { 1: [50, 0] })))).toEqual([expect.stringContaining('measured')]);
  expect(notesOf(inferred)).toEqual([]);
});
