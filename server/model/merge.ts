import { DotflameError } from '../contract/errors.ts';
import type { Problem } from '../contract/schemas/basics.ts';
import type { Description } from '../contract/schemas/summary.ts';
import { FunctionsBuilder } from './builders.ts';
import { timeRows, type Dataset, type Samples, type Metric, type Thread } from './dataset.ts';
import { checkLimit, limits } from './limits.ts';
import {
  joinClocks,
  joinLines,
  joinRuntimeEvents,
  joinSpans,
  joinTables,
  shiftBy,
  type Member,
} from './merge-tables.ts';
import { findProcess, narrowToProcess, rankProcesses } from './processes.ts';
import { TreeBuilder } from './tree-builder.ts';

function refuse(cause: string): never {
  throw new DotflameError('unreadable', `These snapshots cannot be merged: ${cause}.`);
}

const describeSampling = ({ takenAtMs, takenForMs }: Samples): string =>
  takenForMs ? ' of requests in slices' : takenAtMs ? ' by the exact sampler' : '';

function requireAlike(datasets: Dataset[]): void {
  if (datasets.some((dataset) => dataset.case)) refuse('a case holds conclusions, so compare two of them instead');
  if (datasets.some(({ heap, stacks }) => heap || stacks))
    refuse('a heap or a set of stacks is one moment, and moments do not add up, so compare them instead');
  const kinds = new Set(
    datasets.map(
      ({ description: { format, payloadType, timeUnit, timeLabel = payloadType }, metrics }) =>
        `${format} ${timeLabel} in ${timeUnit}${describeSampling(metrics[0].rows)}`,
    ),
  );
  if (kinds.size > 1)
    refuse(`they measure in different ways (${[...kinds].join('; ')}), so choose snapshots of one kind`);
}

function lengthOf(dataset: Dataset): number {
  const { startMs, weight } = timeRows(dataset);
  let endMs = Math.max(dataset.description.durationMs ?? 0, dataset.clocks?.readings.timeMs.at(-1) ?? 0);
  if (dataset.description.timeUnit === 'milliseconds')
    startMs?.forEach((each, row) => (endMs = Math.max(endMs, each + weight[row])));
  return endMs;
}

/** A fact holds for the whole only where all agree on it. */
function describe(datasets: Dataset[], durationMs: number): Description {
  const [first, ...others] = datasets.map(({ description }) => description);
  const agreed = Object.entries(first).filter(([name, value]) =>
    others.every((other) => String(other[name as keyof Description]) === String(value)),
  );
  const awaitedMs = datasets.reduce((sum, each) => sum + (each.description.awaitsShare ?? 1) * lengthOf(each), 0);
  return {
    ...(Object.fromEntries(agreed) as Description),
    counts: others.every(({ counts }) => counts === first.counts) ? first.counts : 'none',
    startedAt: first.startedAt,
    durationMs: durationMs || undefined,
    mark: undefined,
    awaitsShare: awaitedMs < durationMs ? awaitedMs / durationMs : undefined,
    mergedCount: datasets.length,
  };
}

function joinMetrics(members: Member[]): [Metric, ...Metric[]] {
  const infos = new Map(members.flatMap(({ dataset }) => dataset.metrics.map(({ info }) => [info.id, info] as const)));
  const tagSet = shiftBy(members, ({ tagSets }) => tagSets?.length);
  const [first, ...others] = [...infos.values()].map((info) => {
    const rowsOf = ({ metrics }: Dataset): Metric['rows'] | undefined =>
      metrics.find((each) => each.info.id === info.id)?.rows;
    checkLimit(
      members.reduce((sum, { dataset }) => sum + (rowsOf(dataset)?.node.length ?? 0), 0),
      limits.rows,
    );
    return { info, rows: joinTables(members, rowsOf, { tagSet }) };
  });
  return [first, ...others];
}

function warnOfDifferences(datasets: Dataset[]): Problem[] {
  const inSome = (has: (dataset: Dataset) => unknown): boolean => datasets.some(has) && !datasets.every(has);
  const programs = new Set(datasets.flatMap(({ description }) => description.program ?? []));
  return [
    programs.size > 1 && `These snapshots are of different programs (${[...programs].slice(0, 5).join(', ')}).`,
    inSome(({ clocks }) => clocks) &&
      'Only some of these snapshots have processor time, so what ran is inferred for all.',
    inSome(({ spans }) => spans) &&
      'Only some of these snapshots have requests, so routes and awaits cover only their part of the time.',
    inSome(({ metrics }) => metrics.some(({ info }) => info.endsInType && info.unit === 'bytes')) &&
      'Only some of these snapshots have allocations, so those cover only their part of the time.',
  ].flatMap((message) => (message ? { code: 'merged-unlike', message } : []));
}

/** Puts snapshots one after another, oldest first and without the time between them. Threads of the same id become one. */
export function mergeDatasets(decoded: Dataset[]): Dataset {
  const given = decoded.map((dataset) => {
    const ranked = dataset.processes && rankProcesses(dataset);
    return ranked ? narrowToProcess(dataset, ranked, findProcess(ranked, '')) : dataset;
  });
  requireAlike(given);
  const startOf = ({ description }: Dataset): number => Date.parse(description.startedAt ?? '');
  const datasets = given.map(startOf).includes(NaN) ? given : given.toSorted((a, b) => startOf(a) - startOf(b));
  const [functions, builder] = [new FunctionsBuilder(), new TreeBuilder()];
  const threads = new Map<string, Thread & { index: number }>();
  let [durationMs, lineFrameCount] = [0, 0];
  const members = datasets.map((dataset): Member => {
    const { name, module, signature, kind } = dataset.functions;
    const fns = name.map((_, fn) => fn && functions.add(module[fn], name[fn], signature[fn], kind[fn]));
    const { parent, fn } = dataset.tree;
    const nodes = new Int32Array(fn.length);
    for (let node = 1; node < fn.length; node++) nodes[node] = builder.child(nodes[parent[node]], fns[fn[node]]);
    checkLimit(builder.size, limits.nodes);
    const threadIndexes = dataset.threads.map((thread) => {
      const known = threads.get(thread.id);
      threads.set(thread.id, {
        ...known,
        ...thread,
        name: thread.name || (known?.name ?? ''),
        index: known?.index ?? threads.size,
      });
      return known?.index ?? threads.size - 1;
    });
    const [offsetMs, firstLineFrame] = [durationMs, lineFrameCount];
    lineFrameCount += dataset.lines?.frames?.fn.length ?? 0;
    durationMs += lengthOf(dataset);
    return { dataset, nodes, fns, threads: threadIndexes, offsetMs, firstLineFrame };
  });
  const { tree, renumbered } = builder.finish();
  for (const { nodes } of members) nodes.forEach((node, at) => (nodes[at] = renumbered[node]));

  const oneOfEach = (problems: Problem[]): Problem[] => [
    ...new Map(problems.map((each) => [each.code, each])).values(),
  ];
  const ofMembers = oneOfEach(datasets.flatMap(({ warnings }) => warnings)).map((each) =>
    each.code === 'one-process'
      ? { ...each, message: 'Of several processes, only the busiest .NET one was taken.' }
      : each,
  );
  return {
    description: describe(datasets, durationMs),
    threads: [...threads.values()].map(({ id, name, role, systemName, systemKind }) => ({
      id,
      name,
      role,
      systemName,
      systemKind,
    })),
    functions: functions.functions,
    tree,
    metrics: joinMetrics(members),
    tagSets: datasets.some(({ tagSets }) => tagSets) ? datasets.flatMap(({ tagSets = [] }) => tagSets) : undefined,
    runtime: joinRuntimeEvents(members),
    clocks: joinClocks(members),
    ...joinSpans(members),
    ...joinLines(members),
    spanGaps: oneOfEach(datasets.flatMap(({ spanGaps = [] }) => spanGaps)),
    measuredMs: members.flatMap(({ dataset, offsetMs }) =>
      (dataset.measuredMs ?? []).map(([start, end]): [number, number] => [start + offsetMs, end + offsetMs]),
    ),
    warnings: [
      ...warnOfDifferences(datasets),
      ...ofMembers.map(({ code, message }) => ({
        code,
        message: `In at least one of the merged snapshots: ${message}`,
      })),
    ],
  };
}
