import { noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { LaneStacks } from '../../../contract/schemas/lanes.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { describeMethod } from '../../select/filters/filtered-profile.ts';
import { describeMetric } from '../../select/filters/metric.ts';
import { reshapeStacks } from '../../select/filters/reshape.ts';
import { Selection } from '../../select/filters/selection.ts';
import { nowhere } from '../../select/filters/stacks/plan.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { search } from '../../select/methods/search.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { sumColumn } from '../../support/sums.ts';
import { markedFunctions } from '../../select/tree/graph.ts';
import { Columns } from './columns.ts';
import { TimedFrames } from './timed-frames.ts';

export const frameLimit = 4000;

type Take = (node: number, column: number, part: number) => void;

/** Gives a walk over the parts that one thread's rows have in each column, in time order. */
function partsOfThread(
  selection: Selection,
  lane: number,
  columns: Columns,
  nodeMap?: Int32Array,
): (take: Take) => void {
  const { thread, node, weight, startMs } = selection.samples;
  const { hasDurations } = selection;
  if (!startMs) return () => {};
  const rows: number[] = [];
  for (let row = 0; row < thread.length; row++)
    if (thread[row] === lane && weight[row] * selection.shareOf(row) > 0 && nodeMap?.[node[row]] !== nowhere)
      rows.push(row);
  return (take) => {
    for (const row of rows) {
      const shown = nodeMap ? nodeMap[node[row]] : node[row];
      columns.spread(startMs[row], hasDurations ? weight[row] : 0, weight[row] * selection.shareOf(row), shown, take);
    }
  };
}

/**
 * The stack in the middle of each column's amount. It was really there, and a method gets columns in proportion to its
 * time. Taking the longest row instead would favour waits, which are one row however long they last.
 */
function chooseStacks(forEachPart: (take: Take) => void, totals: Float64Array): Int32Array {
  const nodes = new Int32Array(totals.length);
  const ahead = totals.map((total) => total / 2);
  forEachPart((node, column, part) => {
    if (ahead[column] > 0) nodes[column] = node;
    ahead[column] -= part;
  });
  return nodes;
}

/** One thread's stacks over time. Every filter applies but the state and the choice of threads. */
export function buildLaneStacks(
  dataset: Dataset,
  query: Query,
  parameters: { id: string; columns: number },
): LaneStacks {
  const columns = new Columns(dataset, query, parameters.columns);
  const selection = new Selection(dataset, { ...query, state: 'all', thread: [parameters.id] });
  const { tree, nodeMap, notices } = reshapeStacks(dataset, query, selection.metric);
  const lane = dataset.threads.findIndex(({ id }) => id === parameters.id);
  const forEachPart = partsOfThread(selection, lane, columns, nodeMap);

  const totals = new Float64Array(columns.count);
  forEachPart((_, column, part) => (totals[column] += part));
  const timed = new TimedFrames(tree, chooseStacks(forEachPart, totals));
  forEachPart(timed.add);
  const runs = timed.finish(frameLimit);

  const naming = { methods: methodsOf(dataset), isUser: markUserCode(dataset, query) };
  const marked = markedFunctions(naming, query);
  const functions = [...new Set(runs.map(({ node }) => tree.fn[node]))];
  const positions = new Map(functions.map((fn, index) => [fn, index]));
  return {
    ...describeMetric(selection.metric),
    ...noticeFields([...selection.notices, ...notices, ...search(naming.methods, query.search, query).notices]),
    ...columns.extent,
    total: sumColumn(totals),
    hasOverlaps: selection.hasDurations && totals.some((total) => total > 1.01 * columns.columnMs),
    isCut: timed.isTooDeep || runs.length < timed.runs.length,
    methods: functions.map((fn) => describeMethod(naming, fn)),
    frames: runs.map(({ node, ...run }) => ({
      ...run,
      method: positions.get(tree.fn[node]) as number,
      marked: marked?.[tree.fn[node]] === 1 || undefined,
    })),
  };
}
