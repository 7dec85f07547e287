import { DotflameError } from '../contract/errors.ts';
import type { Clocks, Dataset, Functions, Metric, Tree } from './dataset.ts';
import { none, spanKinds, spanStatuses } from './spans.ts';

// Analysis indexes columns without looking, so a faulty decoder would give wrong numbers rather than an error.

function refuse(fault: string): never {
  throw new DotflameError(
    'decoder-failed',
    `The decoder gave an invalid result (${fault}): report this, with the snapshot if you can.`,
  );
}

function checkIndexes(column: Int32Array | Uint8Array, count: number, name: string, least = 0): void {
  for (let index = 0; index < column.length; index++) {
    if (column[index] < least || column[index] >= count) refuse(`${name} is out of range`);
  }
}

function checkFunctions({ name, module, signature, kind }: Functions): void {
  if (!name.length || [module, signature, kind].some(({ length }) => length !== name.length))
    refuse('the columns of functions differ in length');
}

function checkTree({ parent, fn }: Tree, functionCount: number): void {
  if (parent.length !== fn.length || parent[0] !== -1 || fn[0] !== 0) refuse('the call tree has no root');
  checkIndexes(fn, functionCount, "a node's function");
  // In depth-first order, a node's parent is on the path to the node before it.
  for (let node = 1; node < parent.length; node++) {
    let ancestor = node - 1;
    while (ancestor > 0 && ancestor > parent[node]) ancestor = parent[ancestor];
    if (ancestor !== parent[node]) refuse('the call tree is not in depth-first order');
  }
}

function checkMetric({ info: { id }, rows }: Metric, { tree, threads, tagSets = [] }: Dataset): void {
  if (rows.tagSet) checkIndexes(rows.tagSet, tagSets.length, `the labels of ${id}`);
  const { node, thread, weight, startMs } = rows;
  if ([node, thread, weight, ...Object.values(rows)].some((column) => !column || column.length !== node.length))
    refuse(`the columns of ${id} differ in length`);
  checkIndexes(node, tree.fn.length, `a node of ${id}`);
  checkIndexes(thread, threads.length, `a thread of ${id}`);
  for (let row = 0; row < weight.length; row++) {
    if (!(weight[row] >= 0 && weight[row] < Infinity)) refuse(`a weight of ${id} is negative or not finite`);
    if (startMs && !Number.isFinite(startMs[row])) refuse(`a time of ${id} is not finite`);
  }
}

function checkClocks({ readings, threads }: Clocks, threadCount: number): void {
  const { timeMs, processMs, throttledMs } = readings;
  const { thread, interval, cpuMs, runQueueMs } = threads;
  const differ = (columns: (ArrayLike<number> | undefined)[]): boolean =>
    columns.some((column) => !column || column.length !== columns[0]?.length);
  if (differ([timeMs, processMs, throttledMs ?? timeMs]) || differ([thread, interval, cpuMs, runQueueMs ?? cpuMs]))
    refuse('the columns of clocks differ in length');
  for (const column of [timeMs, processMs, throttledMs, cpuMs, runQueueMs]) {
    if (column?.some((amount) => !(amount >= 0 && amount < Infinity)))
      refuse('an amount of clocks is negative or not finite');
  }
  checkIndexes(thread, threadCount, 'a thread of clocks');
  checkIndexes(interval, timeMs.length - 1, 'an interval of clocks');
  if (timeMs.some((time, row) => row > 0 && time < timeMs[row - 1])) refuse('the clocks are not in time order');
  const latest = new Int32Array(threadCount);
  for (let row = 0; row < thread.length; row++) {
    if (interval[row] < latest[thread[row]]) refuse("a thread's clocks are not in time order");
    latest[thread[row]] = interval[row];
  }
}

function checkIntervals(table: { startMs: Float64Array; endMs: Float64Array }, name: string): void {
  const { startMs, endMs } = table;
  if (Object.values(table).some(({ length }) => length !== startMs.length))
    refuse(`the columns of ${name} differ in length`);
  for (let row = 0; row < startMs.length; row++) {
    if (!(startMs[row] >= 0 && endMs[row] >= startMs[row] && endMs[row] < Infinity))
      refuse(`one of the ${name} ends before it starts`);
  }
}

function checkSpans({ spans, spanNames = [], turns, awaits, resumes, threads, tree }: Dataset): void {
  const spanCount = spans?.kind.length ?? 0;
  for (const [name, table] of Object.entries({ spans, turns, awaits, resumes })) {
    if (!table) continue;
    if ('startMs' in table) checkIntervals(table, name);
    if ('node' in table) checkIndexes(table.node, tree.fn.length, `a node of ${name}`);
    checkIndexes(table.thread, threads.length, `a thread of ${name}`);
  }
  if (spans) {
    checkIndexes(spans.kind, spanKinds.length, "a span's kind");
    checkIndexes(spans.status, spanStatuses.length, "a span's status");
    checkIndexes(spans.name, spanNames.length, "a span's name");
    checkIndexes(spans.request, spanCount, "a span's request", none);
  }
  if (turns) checkIndexes(turns.request, spanCount, "a turn's request");
  if (awaits) {
    checkIndexes(awaits.span, spanCount, "an await's span", none);
    checkIndexes(awaits.endNode, tree.fn.length, "an await's last node");
  }
  if (resumes) checkIndexes(resumes.await, awaits?.kind.length ?? 0, 'a resumed await', none);
}

function checkEvents({ events, eventTypes = [], threads, tree }: Dataset): void {
  if (!events) return;
  const { rows, payloads, shapes, text } = events;
  const { timeMs } = rows;
  if ([rows.thread, rows.node, rows.payload].some(({ length }) => length !== timeMs.length))
    refuse('the columns of events differ in length');
  if ([payloads.end, payloads.shape].some(({ length }) => length !== payloads.type.length))
    refuse('the columns of payloads differ in length');
  checkIndexes(rows.thread, threads.length, "an event's thread");
  checkIndexes(rows.node, tree.fn.length, "an event's node");
  checkIndexes(rows.payload, payloads.type.length, "an event's payload");
  checkIndexes(payloads.type, eventTypes.length, "an event's type");
  checkIndexes(payloads.end, text.bytes.length + 1, "a payload's end", 1);
  checkIndexes(payloads.shape, shapes.example.length, "a payload's shape", none);
  checkIndexes(shapes.example, payloads.type.length, "a shape's example");
  for (let row = 0; row < timeMs.length; row++)
    if (!(timeMs[row] >= (row ? timeMs[row - 1] : 0))) refuse('the events are not in time order');
}

function checkHeap({ heap, functions, tree }: Dataset): void {
  if (!heap) return;
  for (const [name, table] of Object.entries(heap) as [string, Record<string, ArrayLike<number>>][])
    if (new Set(Object.values(table).map(({ length }) => length)).size !== 1)
      refuse(`the columns of ${name} differ in length`);
  for (const column of [heap.references.from, heap.references.to])
    checkIndexes(column, functions.name.length, "a reference's type");
  checkIndexes(heap.instances.node, tree.fn.length, "an object's path");
}

function checkLines({ lines, sourceFiles = [], functions, threads, metrics, awaits }: Dataset): void {
  if (!lines) return;
  const { methods, frames, runs } = lines;
  for (const table of [methods, frames, runs])
    if (table && new Set(Object.values(table).map(({ length }) => length)).size !== 1)
      refuse('the columns of lines differ in length');
  for (const table of frames ? [methods, frames] : [methods]) {
    checkIndexes(table.fn, functions.name.length, "a line's function");
    checkIndexes(table.file, sourceFiles.length, "a line's file");
  }
  const parent = frames?.parent ?? [];
  for (let frame = 0; frame < parent.length; frame++)
    if (parent[frame] >= frame) refuse('a line frame comes before its parent');
  if (runs) checkIndexes(runs.thread, threads.length, "a run's thread");
  for (const table of [runs, awaits, ...metrics.map(({ rows }) => rows)])
    if (table?.lineFrame) checkIndexes(table.lineFrame, frames?.fn.length ?? 1, 'a line frame');
}

/** Throws unless the dataset is what its types and their comments promise. */
export function checkDataset(dataset: Dataset): void {
  const { functions, tree, metrics } = dataset;
  checkFunctions(functions);
  checkTree(tree, functions.name.length);
  if (new Set(metrics.map(({ info }) => info.id)).size < metrics.length) refuse('two metrics have the same id');
  for (const metric of metrics) checkMetric(metric, dataset);
  if (dataset.clocks) checkClocks(dataset.clocks, dataset.threads.length);
  checkSpans(dataset);
  checkEvents(dataset);
  checkHeap(dataset);
  checkLines(dataset);
}
