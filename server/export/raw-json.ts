import { methodsOf } from '../analysis/select/methods/methods.ts';
import { firstInOrder } from '../analysis/support/first-in-order.ts';
import { totalsOver } from '../analysis/views/tables/totals.ts';
import { timeRows } from '../model/dataset.ts';

import { completeWeights } from '../analysis/select/filters/filtered-profile.ts';
import { collectWarnings } from '../analysis/views/overview/warnings.ts';
import { recordedThreadName } from '../analysis/views/threads/names.ts';
import { threadTrees, type ThreadTree } from '../analysis/views/threads/trees.ts';
import { FunctionKind, type Dataset } from '../model/dataset.ts';

export interface RawJsonOptions {
  top?: number;
  filter?: string;
  maxDepth?: number;
  minPercent?: number;
}

/** Nanoseconds are the finest that any source records; what lies below them is rounding noise. */
const rounded = (timeMs: number): number => Math.round(timeMs * 1e6) / 1e6;

function buildHotspots(dataset: Dataset, { top = 200, filter }: RawJsonOptions): object {
  const { tree, functions } = dataset;
  const { node, weight, count } = timeRows(dataset);
  const own = new Float64Array(tree.fn.length);
  const calls = new Float64Array(tree.fn.length);
  const hasCalls = dataset.description.counts === 'calls';
  for (let row = 0; row < node.length; row++) {
    own[node[row]] += weight[row];
    if (hasCalls && count) calls[node[row]] += count[row];
  }
  const scope = { weights: completeWeights(tree, own, calls, 'calls'), tops: [0] };
  const totals = totalsOver(tree, scope, functions.name.length);
  const matches = filter ? methodsOf(dataset).matching(filter) : undefined;
  const listed = [...functions.name.keys()].filter(
    (fn) =>
      functions.kind[fn] === FunctionKind.method &&
      totals.inclusive[fn] + totals.ownCount[fn] > 0 &&
      (!matches || matches[fn]),
  );
  const rowsBy = (values: Float64Array): object[] =>
    firstInOrder(listed, top, (a, b) => values[b] - values[a] || a - b).map((fn) => ({
      name: functions.name[fn],
      module: functions.module[fn],
      signature: functions.signature[fn],
      inclusiveTime: rounded(totals.inclusive[fn]),
      exclusiveTime: rounded(totals.exclusive[fn]),
      callCount: hasCalls ? totals.ownCount[fn] : null,
    }));
  return { inclusive: rowsBy(totals.inclusive), exclusive: rowsBy(totals.exclusive) };
}

/** A node's id is `firstId` plus its place in the thread's tree, so pruning the tree does not renumber it. */
function* threadJson(
  dataset: Dataset,
  part: ThreadTree,
  firstId: number,
  isShown: (inclusive: number, depth: number) => boolean,
): Generator<string> {
  const { tree, inclusive, exclusive, count } = part;
  const { name, kind } = dataset.functions;
  const hasCalls = dataset.description.counts === 'calls';
  const threadName = JSON.stringify(recordedThreadName(part.thread));
  const closeNode = -1;
  const pending = [0];
  for (let depth = 0, separator = '', node; (node = pending.pop()) !== undefined;) {
    if (node === closeNode) {
      yield ']}';
      depth--;
      separator = ',';
      continue;
    }
    const fn = tree.fn[node];
    const identity = node
      ? `"name":${JSON.stringify(name[fn])},"kind":"${kind[fn] === FunctionKind.method ? 'method' : 'special'}"`
      : `"name":${threadName},"kind":"thread","threadName":${threadName}`;
    yield `${separator}{"id":${firstId + node},${identity},"inclusiveTime":${rounded(inclusive[node])},"exclusiveTime":${rounded(exclusive[node])},"callCount":${hasCalls && node ? count[node] : null},"children":[`;
    depth++;
    separator = '';
    const children: number[] = [];
    for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
      if (isShown(inclusive[child], depth + 1)) children.push(child);
    }
    pending.push(closeNode);
    for (const child of children.sort((a, b) => inclusive[a] - inclusive[b] || b - a)) pending.push(child);
  }
}

/** The output of `dotflame parse`: the raw profile, with all threads and nothing folded. See docs/reference.md. */
export function* rawJson(dataset: Dataset, path: string, options: RawJsonOptions): Generator<string> {
  const threadRoots: { id: number; name: string; threadId: string; inclusiveTime: number }[] = [];
  let nodeCount = 0;
  let total = 0;
  for (const { thread, inclusive } of threadTrees(dataset)) {
    threadRoots.push({
      id: nodeCount + 1,
      name: recordedThreadName(thread),
      threadId: thread.id,
      inclusiveTime: rounded(inclusive[0]),
    });
    nodeCount += inclusive.length;
    total += inclusive[0];
  }
  const { format, payloadType, timeUnit } = dataset.description;
  const warnings = collectWarnings(dataset).map(({ message }) => message);
  const snapshot = { path, format, payloadType, timeUnit, threadCount: threadRoots.length, nodeCount, warnings };
  yield `{"snapshot":${JSON.stringify(snapshot)},\n"threadRoots":${JSON.stringify(threadRoots)},\n`;
  yield `"callTree":{"id":0,"name":"<root>","kind":"root","inclusiveTime":${rounded(total)},"exclusiveTime":0,"callCount":null,"children":[`;

  const { maxDepth = Infinity, minPercent = 0 } = options;
  const isShown = (inclusive: number, depth: number): boolean =>
    depth <= maxDepth && inclusive >= (total * minPercent) / 100;
  let index = 0;
  let separator = '\n';
  for (const part of threadTrees(dataset)) {
    const { id } = threadRoots[index++];
    if (!isShown(part.inclusive[0], 1)) continue;
    yield separator;
    yield* threadJson(dataset, part, id, isShown);
    separator = ',\n';
  }
  yield `]},\n"hotspots":${JSON.stringify(buildHotspots(dataset, options))}}\n`;
}
