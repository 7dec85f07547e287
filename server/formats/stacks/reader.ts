import { Check, Errors } from 'typebox/value';
import type { MetricInfo } from '../../contract/schemas/basics.ts';
import { StacksFile } from '../../contract/schemas/stacks.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { FunctionsBuilder } from '../../model/builders.ts';
import type { Dataset, Metric } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { encodingOf } from '../text/encoding.ts';
import { parseFunctionName } from '../text/frame-text.ts';
import { damaged, unreadable } from '../text/problems.ts';
import { readFully, type TextWindow } from '../text/text-window.ts';

const counting = (id: string, label: string): MetricInfo => ({
  id,
  label,
  unit: 'count',
  counts: 'none',
  pprofType: id,
});

function parseFile({ input }: TextWindow): StacksFile {
  checkLimit(input.sizeBytes, limits.stacksBytes);
  const bytes = readFully(input, 0, input.sizeBytes);
  let file: { version?: unknown };
  try {
    file = JSON.parse(new TextDecoder(encodingOf(bytes)).decode(bytes)) as typeof file;
  } catch {
    throw damaged('it is not whole JSON');
  }
  if (typeof file.version === 'number' && file.version > 1)
    throw unreadable(`These stacks are in format version ${file.version}: update dotflame to open them.`);
  if (!Check(StacksFile, file)) {
    const [{ instancePath, message }] = Errors(StacksFile, file);
    throw damaged(`${instancePath || 'it'} ${message}`);
  }
  const waiting = new Set(file.threads.flatMap(({ id, waitsFor }) => (waitsFor ? id : [])));
  if (!file.deadlocks.flat().every((id) => waiting.has(id)))
    throw damaged('a deadlock names a thread that waits for no lock');
  return file;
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
  const addStack = ({ frames }: { frames: string[] }): number => {
    checkLimit(frames.length, limits.depth);
    return frames.reduceRight(addFrame, 0);
  };
  const [threadNodes, chainNodes] = [file.threads.map(addStack), file.awaiting.map(addStack)];
  const { tree, renumbered } = builder.finish();
  const threads = file.threads.map(({ id, name, state, waitsFor }, at) => ({
    id,
    name,
    state,
    waitsFor,
    node: renumbered[threadNodes[at]],
  }));
  const awaiting = file.awaiting.map(({ count, awaits }, at) => ({ count, awaits, node: renumbered[chainNodes[at]] }));
  const { program, processId, runtime, takenAt: startedAt, source, deadlocks, warnings } = file;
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
    stacks: { source, threads, deadlocks, awaiting },
    warnings,
  };
}

export const readStacks = (window: TextWindow): Dataset => stacksToDataset(parseFile(window), 'stacks');
