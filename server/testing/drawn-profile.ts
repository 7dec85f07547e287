import { filterProfile } from '../analysis/select/filters/filtered-profile.ts';
import { buildHotspots } from '../analysis/views/tables/hotspots.ts';
import { defaultQuery, type Query } from '../contract/query.ts';
import type { Graph } from '../contract/schemas/views.ts';
import { FunctionKind, type Dataset } from '../model/dataset.ts';
import { describeTimeMetric } from '../model/time-metric.ts';
import { TreeBuilder } from '../model/tree-builder.ts';

function kindOf(name: string, module: string): number {
  if (module === 'native') return name.startsWith('[') ? FunctionKind.native : FunctionKind.nativeDetail;
  return name === '[unnamed frame]'
    ? FunctionKind.unnamed
    : name.startsWith('[')
      ? FunctionKind.special
      : FunctionKind.method;
}

/**
 * A profile drawn as text, one row a line and in time order: `thread: App!Ns.Type.Outer(int32);Inner 5`.
 * A frame without a module is in `App`, and one in square brackets is special. Each row is one sample a millisecond.
 * `native![libc.so.6]` is a native frame, and `native!read` a native detail.
 * An `m`, `e` or `a` after the weight makes its samples managed, external or absent.
 */
export function drawProfile(text: string, description: Partial<Dataset['description']> = {}): Dataset {
  const functions = { name: ['<root>'], module: [''], signature: [''], kind: [FunctionKind.special] as number[] };
  const known = new Map<string, number>();
  const intern = (frame: string) => {
    if (!known.has(frame)) {
      const [, module = 'App', name, signature = ''] = /^(?:([^!(]+)!)?([^(]+)(\(.*)?$/.exec(frame) ?? [];
      const isSpecial = name.startsWith('[');
      known.set(frame, functions.name.push(name) - 1);
      functions.module.push(isSpecial ? '' : module);
      functions.signature.push(signature);
      functions.kind.push(kindOf(name, module));
    }
    return known.get(frame) as number;
  };

  const builder = new TreeBuilder();
  const clocks = new Map<string, number>();
  const rows = text
    .trim()
    .split('\n')
    .map((line) => {
      const [, thread = '1', stack, weight, type] = /^(?:(\w+): ?)?(.*?) ?([\d.]+)([mea]?)$/.exec(line.trim()) ?? [];
      const startMs = clocks.get(thread) ?? 0;
      clocks.set(thread, startMs + Number(weight));
      const node = stack
        .split(';')
        .filter(Boolean)
        .reduce((parent, frame) => builder.child(parent, intern(frame)), 0);
      return { node, thread: [...clocks.keys()].indexOf(thread), weight: Number(weight), startMs, type };
    });
  const { tree, renumbered } = builder.finish();
  const described: Dataset['description'] = {
    format: 'nettrace',
    payloadType: 'sampling',
    timeUnit: 'milliseconds',
    counts: 'samples',
    durationMs: Math.max(...clocks.values()),
    ...description,
  };
  return {
    description: described,
    threads: [...clocks.keys()].map((id) => ({ id, name: '' })),
    functions,
    tree,
    warnings: [],
    metrics: [
      {
        info: describeTimeMetric(described),
        rows: {
          node: Int32Array.from(rows, (row) => renumbered[row.node]),
          thread: Int32Array.from(rows, (row) => row.thread),
          weight: Float64Array.from(rows, (row) => row.weight),
          count: Uint32Array.from(rows, (row) => row.weight),
          startMs: Float64Array.from(rows, (row) => row.startMs),
          ...(rows.some((row) => row.type) && { sampleType: Uint8Array.from(rows, (row) => ' ema'.indexOf(row.type)) }),
        },
      },
    ],
  };
}

/** Adds clocks that were read every 50 ms. `cpuMs` has each thread's intervals, and the options are per interval. */
export function withClocks(
  dataset: Dataset,
  cpuMs: Record<string, number[]>,
  { runQueueMs = 0, throttledMs = 0, endedMs = 0 } = {},
): Dataset {
  const rows = dataset.threads
    .flatMap(({ id }, thread) => cpuMs[id].map((cpu, interval) => ({ thread, interval, cpu })))
    .filter(({ cpu }) => cpu > 0);
  const count = Object.values(cpuMs)[0].length;
  const perInterval = (amountOf: (interval: number) => number) =>
    Float64Array.from({ length: count + 1 }, (_, interval) => (interval < count ? amountOf(interval) : 0));
  const readings = {
    timeMs: Float64Array.from({ length: count + 1 }, (_, interval) => interval * 50),
    processMs: perInterval((interval) => Object.values(cpuMs).reduce((sum, each) => sum + each[interval], endedMs)),
    throttledMs: perInterval(() => throttledMs),
  };
  const threads = {
    thread: Int32Array.from(rows, (row) => row.thread),
    interval: Int32Array.from(rows, (row) => row.interval),
    cpuMs: Float64Array.from(rows, (row) => row.cpu),
    runQueueMs: Float64Array.from(rows, () => runQueueMs),
  };
  return { ...dataset, clocks: { readings, threads } };
}

/** Each method's own value, rounded, under a query. */
export function ownTimes(dataset: Dataset, changes: Partial<Query> = {}): Record<string, number> {
  const { rows } = buildHotspots(...ask(dataset, changes), 'exclusive', { offset: 0, limit: 1000 });
  const rounded = rows.map(({ method, exclusive }) => [method.label, Math.round(exclusive)] as const);
  return Object.fromEntries(rounded.filter(([, value]) => value > 0));
}

export function ask(profile: Dataset, changes: Partial<Query> = {}) {
  const query = { ...defaultQuery, ...changes };
  return [filterProfile(profile, query), query] as const;
}

/** A frame a line, indented by depth: `Outer 5 (2 own)`. */
export function graphAsText({ frames, methods }: Pick<Graph, 'frames' | 'methods'>): string[] {
  const depths: number[] = [];
  return frames.map(({ parent, method, inclusive, exclusive }) => {
    const depth = depths[depths.push((depths[parent] ?? -1) + 1) - 1];
    return `${'  '.repeat(depth)}${methods[method]?.label ?? '(smaller)'} ${inclusive}${exclusive ? ` (${exclusive} own)` : ''}`;
  });
}
