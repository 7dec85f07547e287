import type { CounterSeries } from '../contract/schemas/counters.ts';
import { keyOfCounter } from '../contract/series.ts';
import type { Clocks, Dataset, RuntimeEvents } from './dataset.ts';
import type { LineRuns, SourceFile } from './lines.ts';
import { none, spanTableNames, type SpanTables } from './spans.ts';

/** One of the merged datasets, and where its nodes, threads and times are in the result. */
export interface Member {
  dataset: Dataset;
  nodes: Int32Array;
  fns: number[];
  threads: number[];
  offsetMs: number;
  firstLineFrame: number;
}

type Column = Int32Array | Uint32Array | Float64Array | Uint8Array;
type Rewrite = (value: number, member: Member) => number;

const toNode: Rewrite = (node, { nodes }) => nodes[node];
const toTime: Rewrite = (timeMs, { offsetMs }) => timeMs + offsetMs;

/** These columns mean the same in every table. */
const commonRewrites: Record<string, Rewrite | undefined> = {
  node: toNode,
  endNode: toNode,
  thread: (thread, { threads }) => threads[thread],
  startMs: toTime,
  endMs: toTime,
  timeMs: toTime,
  takenAtMs: toTime,
  fn: (fn, { fns }) => fns[fn],
  lineFrame: (frame, { firstLineFrame }) => frame && frame + firstLineFrame,
};

/** The members' rows one after another. A column that one of them lacks is left out. */
export function joinTables<Table extends object>(
  members: Member[],
  tableOf: (dataset: Dataset) => Table | Table[] | undefined,
  rewrites: Record<string, Rewrite | undefined> = {},
): Table {
  const all = members.flatMap((member) => {
    const tables = [tableOf(member.dataset) ?? []].flat() as Record<string, Column>[];
    return tables.map((table) => ({ member, table, length: Object.values(table)[0].length }));
  });
  const parts = all.some(({ length }) => length) ? all.filter(({ length }) => length) : all;
  const names = Object.keys(parts[0].table).filter((name) => parts.every(({ table }) => table[name]));
  const total = parts.reduce((sum, { length }) => sum + length, 0);
  const columns = names.map((name) => {
    const joined = new (parts[0].table[name].constructor as new (length: number) => Column)(total);
    const rewrite = rewrites[name] ?? commonRewrites[name];
    let row = 0;
    for (const { member, table } of parts)
      for (const value of table[name]) joined[row++] = rewrite ? rewrite(value, member) : value;
    return [name, joined];
  });
  return Object.fromEntries(columns) as Table;
}

/** For a column of indexes into another table, whose rows now follow those of the members before. */
export function shiftBy(members: Member[], lengthOf: (dataset: Dataset) => number | undefined): Rewrite {
  let total = 0;
  const starts = new Map<Member, number>();
  for (const member of members) {
    starts.set(member, total);
    total += lengthOf(member.dataset) ?? 0;
  }
  return (index, member) => (index === none ? none : index + (starts.get(member) as number));
}

export function joinClocks(members: Member[]): Clocks | undefined {
  if (!members.every(({ dataset }) => dataset.clocks)) return undefined;
  const interval = shiftBy(members, ({ clocks }) => clocks?.readings.timeMs.length);
  return {
    readings: joinTables(members, ({ clocks }) => clocks?.readings),
    threads: joinTables(members, ({ clocks }) => clocks?.threads, { interval }),
  };
}

export function joinSpans(members: Member[]): SpanTables & Pick<Dataset, 'spanNames'> {
  const spanNames = [...new Set(members.flatMap(({ dataset }) => dataset.spanNames ?? []))];
  const numbers = new Map(spanNames.map((name, number) => [name, number]));
  const span = shiftBy(members, ({ spans }) => spans?.kind.length);
  const rewrites: Record<string, Rewrite> = {
    span,
    request: span,
    await: shiftBy(members, ({ awaits }) => awaits?.kind.length),
    pathEnd: shiftBy(members, ({ spanPaths }) => spanPaths?.bytes.length),
    name: (name, { dataset }) => numbers.get(dataset.spanNames?.[name] ?? '') as number,
  };
  const tables = spanTableNames
    .filter((name) => members.some(({ dataset }) => dataset[name]))
    .map((name) => [name, joinTables(members, (dataset) => dataset[name], rewrites)]);
  return { ...(Object.fromEntries(tables) as SpanTables), spanNames };
}

/** Builds may differ, so a file is one only where its checksum is the same. */
export function joinLines(members: Member[]): Pick<Dataset, 'lines' | 'sourceFiles' | 'pdbProblems'> {
  const pdbProblems = members.flatMap(({ dataset }) => dataset.pdbProblems ?? []);
  if (!members.some(({ dataset }) => dataset.lines)) return { pdbProblems };
  const keyOf = (file?: SourceFile): string => `${file?.checksum} ${file?.path}`;
  const files = new Map(members.flatMap(({ dataset }) => dataset.sourceFiles ?? []).map((each) => [keyOf(each), each]));
  const numbers = new Map([...files.keys()].map((key, number) => [key, number]));
  const rewrites: Record<string, Rewrite> = {
    file: (file, { dataset }) => numbers.get(keyOf(dataset.sourceFiles?.[file])) as number,
    parent: (parent, { firstLineFrame }) => (parent > 0 ? parent + firstLineFrame : parent),
  };
  // Each member starts without a line, so that none runs on from the member before.
  const runsOf = ({ threads, lines }: Dataset): LineRuns[] => {
    const thread = Int32Array.from(threads.keys());
    const start = { thread, startMs: new Float64Array(thread.length), lineFrame: new Int32Array(thread.length) };
    return lines?.runs ? [start, lines.runs] : [start];
  };
  const hasFrames = members.some(({ dataset }) => dataset.lines?.frames);
  const lines = {
    methods: joinTables(members, ({ lines }) => lines?.methods, rewrites),
    frames: hasFrames ? joinTables(members, ({ lines }) => lines?.frames, rewrites) : undefined,
    runs: hasFrames ? joinTables<LineRuns>(members, runsOf) : undefined,
  };
  return { lines, sourceFiles: [...files.values()], pdbProblems };
}

export function joinRuntimeEvents(members: Member[]): RuntimeEvents | undefined {
  const parts = members.flatMap(({ dataset: { runtime }, offsetMs }) => (runtime ? { runtime, offsetMs } : []));
  if (!parts.length) return undefined;
  const join = <Event extends { startMs: number }>(listOf: (runtime: RuntimeEvents) => Event[] | undefined): Event[] =>
    parts.flatMap(({ runtime, offsetMs }) =>
      (listOf(runtime) ?? []).map((event) => ({ ...event, startMs: event.startMs + offsetMs })),
    );
  const counters = new Map<string, CounterSeries>();
  const messages = new Map<string, { type: string; message: string; count: number }>();
  for (const { runtime, offsetMs } of parts) {
    for (const counter of runtime.counters) {
      const joined = counters.get(keyOfCounter(counter)) ?? { ...counter, timeMs: [], values: [] };
      counter.timeMs.forEach(
        (timeMs, point) => (joined.values[joined.timeMs.push(timeMs + offsetMs) - 1] = counter.values[point]),
      );
      counters.set(keyOfCounter(counter), joined);
    }
    for (const { type, message, count } of runtime.exceptionMessages ?? []) {
      const key = `${type} ${message}`;
      messages.set(key, { type, message, count: count + (messages.get(key)?.count ?? 0) });
    }
  }
  return {
    gcs: join(({ gcs }) => gcs),
    pauses: join(({ pauses }) => pauses),
    jit: join(({ jit }) => jit),
    threadPool: join(({ threadPool }) => threadPool),
    heap: join(({ heap }) => heap),
    exceptionMessages: [...messages.values()].sort((a, b) => b.count - a.count),
    counters: [...counters.values()],
  };
}
