import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { sumOf } from '../analysis/support/sums.ts';
import { defaultQuery, type Query } from '../contract/query.ts';
import { totalOfStates } from '../contract/states.ts';
import { drawProfile } from '../testing/drawn-profile.ts';
import { runQuery } from './run.ts';

const own = ['A', 'B', 'C', 'Lib!D'];
const frames = [
  ...own,
  'System.Linq!System.Linq.Enumerable.Sum',
  'System.Private.CoreLib!System.Threading.Monitor.Wait',
  'System.Private.CoreLib!System.Threading.ThreadPoolWorkQueue.Dispatch',
  '[Native code]',
];
const names = ['A', 'B', 'C', 'D'];

const profiles = fc
  .array(
    fc.record({
      thread: fc.constantFrom('1', '2', '3'),
      stack: fc.array(fc.constantFrom(...frames), { minLength: 1, maxLength: 6 }),
      weight: fc.integer({ min: 1, max: 90 }),
    }),
    { minLength: 8, maxLength: 40 },
  )
  .map((rows) =>
    // The first row has every name and thread that a query may ask for.
    [
      ...['1', '2', '3'].map((thread) => `${thread}: ${own.join(';')} 5`),
      ...rows.map(({ thread, stack, weight }) => `${thread}: ${stack.join(';')} ${weight}`),
    ].join('\n'),
  );

const queries = fc.record(
  {
    state: fc.constantFrom('running', 'blocked', 'idle', 'all'),
    thread: fc.subarray(['1', '2', '3']),
    range: fc.tuple(fc.nat(100), fc.integer({ min: 1, max: 400 })).map(([start, length]) => [start, start + length]),
    focus: fc.constantFrom(...names),
    hide: fc.subarray(names, { maxLength: 2 }),
    fold: fc.subarray(['Lib', 'System.Linq']),
    notMine: fc.subarray(['Lib']),
    justMyCode: fc.boolean(),
    collapseRecursion: fc.boolean(),
    showPlumbing: fc.boolean(),
    direction: fc.constantFrom('top-down', 'bottom-up'),
  },
  { requiredKeys: [] },
) as fc.Arbitrary<Partial<Query>>;

const page = { offset: 0, limit: 100 };
const sum = (values: number[]) => sumOf(values, (each) => each);

const textOf = (chunks) => readText(Readable.from(chunks));

/** The time for which any frame is open. */
function speedscopeTotal(text: string) {
  let total = 0;
  for (const { events = [], weights = [] } of JSON.parse(text).profiles) {
    let depth = 0;
    for (const { type, at } of events) {
      if (type === 'O' && depth++ === 0) total -= at;
      if (type === 'C' && --depth === 0) total += at;
    }
    total += sum(weights);
  }
  return total;
}

function expectAll(totals: Record<string, number>, expected: number) {
  const rounded = (value: number) => Math.round(value * 100) / 100 + 0;
  expect(Object.fromEntries(Object.entries(totals).map(([name, total]) => [name, rounded(total)]))).toEqual(
    Object.fromEntries(Object.keys(totals).map((name) => [name, rounded(expected)])),
  );
}

/** What each panel and export that follows the drill-down adds up to. */
async function drilledTotals(text: string, query: Query, comparedPath: string[] = []) {
  const dataset = drawProfile(text);
  const table = runQuery('hotspots', [dataset], query, { table: 'exclusive', ...page });
  const exported = (format: string) => textOf(runQuery('export', [dataset], query, { format }));
  const outside = sumOf(table.outsideMethods, ({ exclusive }) => exclusive);
  const csvRows: Record<string, string>[] = parse(await exported('csv'), { columns: true });
  const report = runQuery('report', [dataset], query, {});
  const changes = runQuery('compare/table', [dataset, dataset], { ...query, path: comparedPath }, page);
  return {
    table: sumOf(table.rows, ({ exclusive }) => exclusive) + outside,
    tableBase: table.scopeTotal,
    report: report.total,
    reportTable: report.exclusive.total,
    before: changes.before,
    after: changes.after,
    csv: sumOf(csvRows, (row) => Number(row.exclusive_milliseconds)) + outside,
    collapsed: sum([...(await exported('collapsed')).matchAll(/ (\d+)$/gm)].map((match) => match[1] / 1000)),
    speedscope: speedscopeTotal(await exported('speedscope')),
  };
}

test('every panel, report and export gives the same total for the same query', async () => {
  let runsWithData = 0;
  await fc.assert(
    fc.asyncProperty(profiles, queries, fc.nat(), async (text, changes, choice) => {
      const dataset = drawProfile(text);
      const query = { ...defaultQuery, ...changes };
      const graph = runQuery('graph', [dataset], query, {});
      const total = graph.frames[0].inclusive;
      const { states } = runQuery('overview', [dataset], query, {});
      const { rows: threads } = runQuery('threads', [dataset], query, page);
      const isChosen = ({ id }) => !query.thread.length || query.thread.includes(id);
      expectAll(
        {
          ...(await drilledTotals(text, query)),
          tree: runQuery('tree', [dataset], query, {}).frames[0].inclusive,
          threads: sumOf(threads.filter(isChosen), (row) => row.total),
          states: query.state === 'all' ? totalOfStates(states) : states[query.state],
        },
        total,
      );

      // The strip shows the whole recording, since a range is chosen on it.
      const unranged = { ...query, range: null };
      const { active, blocked, idle, unknown, preempted } = runQuery('timeline', [dataset], query, {});
      const strip = { running: active, blocked, idle, all: [active, blocked, idle, unknown, preempted].flat() };
      expectAll({ strip: sum(strip[query.state]) }, runQuery('graph', [dataset], unranged, {}).frames[0].inclusive);

      // Lanes show every state. Columns of a millisecond fit these rows, so each stack is drawn.
      const { rows: lanes, startMs, endMs } = runQuery('lanes', [dataset], query, { ...page, columns: 7 });
      const layers = lanes.flatMap((lane) => lane.layers).filter(({ state }) => [state, 'all'].includes(query.state));
      expectAll({ lanes: sumOf(layers, (layer) => layer.total) }, total);
      const charts = lanes.map(({ id }) =>
        runQuery('lanes/stacks', [dataset], query, { id, columns: endMs - startMs }),
      );
      const outermost = charts.flatMap((chart) => chart.frames).filter(({ parent }) => parent < 0);
      expectAll(
        {
          lanes: sumOf(lanes, (lane) => lane.total),
          stacks: sumOf(charts, (chart) => chart.total),
          frames: sumOf(outermost, (frame) => frame.inclusive),
        },
        runQuery('graph', [dataset], { ...query, state: 'all' }, {}).frames[0].inclusive,
      );

      const { rows } = runQuery('hotspots', [dataset], query, { table: 'inclusive', ...page });
      if (!rows.length) return;
      runsWithData++;
      const { method, inclusive } = rows[choice % rows.length];
      const selecting = { ...query, selected: method.key };
      // Another snapshot's threads are matched by name, and these have none.
      const point = runQuery(
        'history/shares',
        [query.thread.length ? dataset : drawProfile(text), dataset],
        selecting,
        {},
      );
      expectAll(
        {
          history: point.inclusive * point.total,
          callers: runQuery('callers', [dataset], selecting, page).subject.inclusive,
          ...(query.range ? {} : { marks: sum(runQuery('timeline/selection', [dataset], selecting, {}).selected) }),
        },
        inclusive,
      );

      const children = graph.frames.filter(({ parent, method }) => parent === 0 && method >= 0);
      const child = children[choice % children.length];
      const { key, name } = graph.methods[child.method];
      // A comparison has keys of its own, which both sides share.
      const shared = runQuery('compare/graph', [dataset, dataset], query, {}).methods.find(
        (each) => each.name === name,
      );
      expectAll(await drilledTotals(text, { ...query, path: [key] }, [shared.key]), child.inclusive);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(runsWithData).toBeGreaterThan(150);
});
