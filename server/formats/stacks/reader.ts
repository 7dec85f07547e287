import type { MetricInfo } from '../../contract/schemas/basics.ts';
import { StacksFile, type Resource } from '../../contract/schemas/stacks.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { FunctionsBuilder } from '../../model/builders.ts';
import type { Dataset, Metric } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { parseFunctionName } from '../text/frame-text.ts';
import { readOwnJson } from '../text/own-json.ts';
import { damaged } from '../text/problems.ts';
import type { TextWindow } from '../text/text-window.ts';

const counting = (id: string, label: string): MetricInfo => ({
  id,
  label,
  unit: 'count',
  counts: 'none',
  pprofType: id,
});

function parseFile(window: TextWindow): StacksFile {
  const file = readOwnJson(window, StacksFile);
  const waiting = new Set(file.threads.flatMap(({ id, waitsFor }) => (waitsFor ? id : [])));
  if (!file.deadlocks.flat().every((id) => waiting.has(id)))
    throw damaged('a deadlock names a thread that waits for no lock');
  const { threads, awaiting, resources } = file;
  if (!resources) return withResources(file);
  if (
    [...threads, ...awaiting].some(({ wait }) => wait && wait.resource >= resources.length) ||
    resources.some(({ chains }) => chains.some((chain) => chain >= awaiting.length))
  )
    throw damaged('a wait names something that it does not list');
  return file;
}

/** Earlier files know only of waits for locks, and say with each wait who holds the lock. */
function withResources(file: StacksFile): StacksFile {
  const resources: Resource[] = [];
  const places = new Map<string, number>();
  const threads = file.threads.map(({ waitsFor, ...thread }) => {
    if (!waitsFor) return { ...thread, wait: undefined };
    const { lock, type, heldBy, hasTimeout } = waitsFor;
    const resource = places.get(`${lock} ${heldBy}`) ?? resources.length;
    places.set(`${lock} ${heldBy}`, resource);
    resources[resource] = {
      kind: 'lock',
      type,
      isInferred: false,
      threads: heldBy === undefined ? [] : [heldBy],
      chains: [],
      needs: 'all',
    };
    return { ...thread, wait: { resource, hasTimeout } };
  });
  return { ...file, threads, awaiting: file.awaiting.map((chain) => ({ ...chain, wait: undefined })), resources };
}

const toMetric = (info: MetricInfo, rows: { node: number; thread: number; weight: number }[]): Metric => ({
  info,
  rows: {
    node: Int32Array.from(rows, ({ node }) => node),
    thread: Int32Array.from(rows, ({ thread }) => thread),
    weight: Float64Array.from(rows, ({ weight }) => weight),
  },
});

/** Threads and pending calls are metrics too, so that the graph, the tables and the exports show them. */
export function stacksToDataset(file: StacksFile, format: string): Dataset {
  const [builder, functions] = [new TreeBuilder(), new FunctionsBuilder()];
  function addFrame(parent: number, frame: string): number {
    const { module, name, signature, kind } = parseFunctionName(frame);
    return builder.child(parent, functions.add(module, name, signature, kind));
  }
  function addStack<Stack extends { frames: string[] }>({
    frames,
    ...rest
  }: Stack): Omit<Stack, 'frames'> & { node: number } {
    checkLimit(frames.length, limits.depth);
    return { ...rest, node: frames.reduceRight(addFrame, 0) };
  }
  const threads = file.threads.map(({ id, name, state, wait, file, line, frames }) =>
    addStack({ id, name, state, wait, file, line, frames }),
  );
  const awaiting = file.awaiting.map(addStack);
  const crash = file.crash && { ...file.crash, exceptions: file.crash.exceptions.map(addStack) };
  const failures = file.failures?.map(addStack) ?? [];
  const { tree, renumbered } = builder.finish();
  for (const stack of [...threads, ...awaiting, ...failures, ...(crash?.exceptions ?? [])])
    stack.node = renumbered[stack.node];
  const { program, processId, runtime, takenAt: startedAt, source, pauseMs, resources = [], warnings } = file;
  const description: Description = {
    format,
    payloadType: 'stacks',
    timeUnit: 'milliseconds',
    counts: 'none',
    program,
    processId,
    runtime,
    startedAt,
  };
  return {
    description,
    threads: [
      ...threads.map(({ id, name }) => ({ id: String(id), name })),
      { id: 'async', name: 'Pending async methods' },
    ],
    functions: functions.functions,
    tree,
    metrics: [
      toMetric(describeTimeMetric(description), []),
      toMetric(
        counting('threads', 'Threads'),
        threads.flatMap(({ node }, thread) => (node ? { node, thread, weight: 1 } : [])),
      ),
      toMetric(
        counting('pending', 'Pending calls'),
        awaiting.map(({ node, count }) => ({ node, thread: threads.length, weight: count })),
      ),
    ],
    stacks: { source, pauseMs, threads, awaiting, resources, crash, failures },
    warnings,
  };
}

export const readStacks = (window: TextWindow): Dataset => stacksToDataset(parseFile(window), 'stacks');
