import type { Description } from '../../contract/schemas/summary.ts';
import { SampleType, type Dataset, type Samples } from '../../model/dataset.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { buildCallTree, type CallTree } from './call-tree.ts';
import { findHiddenGaps } from './hidden-gaps.ts';
import type { ParsedFile } from './parsed-file.ts';
import { damaged, noSamples } from './problems.ts';
import { ThreadTable } from './thread-table.ts';

type Span = [start: number, end: number];

const traceEventStackCap = 100;
const sampleTypeCount = Object.keys(SampleType).length;
/** Rows closer than this follow on one another. */
const roundingMs = 1e-7;

export function toDataset(parsed: ParsedFile, stillWorking: () => void): Dataset {
  const callTree = buildCallTree(parsed, stillWorking);
  const threadTable = new ThreadTable(parsed, callTree);
  const { samples, measuredMs } = rewriteRows(parsed, callTree, threadTable, stillWorking);
  const description = describe(parsed, callTree);
  const dataset: Dataset = {
    description,
    threads: threadTable.threads(),
    functions: callTree.functions,
    tree: callTree.tree,
    metrics: [{ info: describeTimeMetric(description), rows: samples }],
    warnings: samples.weight.some((weight) => weight > 0) ? parsed.warnings : [...parsed.warnings, noSamples],
    ...(measuredMs.length > 0 && { measuredMs }),
  };
  const gaps = callTree.sampler === 'runtime' ? findHiddenGaps(dataset) : undefined;
  return gaps ? { ...dataset, warnings: [...dataset.warnings, gaps] } : dataset;
}

function describe({ description, isFromTraceEvent }: ParsedFile, { processes, sampler }: CallTree): Description {
  const { program, processId, commandLine } = processes.length === 1 ? processes[0] : ({} as Description);
  const isCapped = sampler !== 'kernel' && (isFromTraceEvent || (sampler && processes.length > 0));
  return {
    ...description,
    ...(sampler && { sampler }),
    ...(program !== undefined && { program }),
    ...(processId !== undefined && { processId }),
    ...(commandLine !== undefined && { commandLine }),
    ...(isCapped && { stackCap: traceEventStackCap }),
  };
}

/** In place, since no row is written ahead of the one being read. */
function rewriteRows(
  { stacks: { rows }, tracks, originMs, description }: ParsedFile,
  { nodeOf, groupingOf, groupings, sampleTypeOf, sampler, marksStates }: CallTree,
  threadTable: ThreadTable,
  stillWorking: () => void,
): { samples: Samples; measuredMs: Span[] } {
  const { node: nodes, thread: threads, weight: weights, start: starts, count: counts } = rows;
  const has = { times: originMs !== undefined, counts: description.counts !== 'none' };
  const sampleTypes = new Uint8Array(rows.size);
  const measured: Span[] = [];
  // Without times, one row serves each (node, thread, sample type); the tree builder is the hash table for that.
  const keys = new TreeBuilder();
  const rowOfKey = new Int32Array(has.times ? 0 : 2 * rows.size + 1);
  let size = 0;
  let total = 0;

  for (let row = 0; row < rows.size; row++) {
    if (row % 65_536 === 0) stillWorking();
    const { scale } = tracks[threads[row]];
    const weight = weights[row] * scale;
    const count = counts[row];
    if (scale === 0 || (weight === 0 && count === 0)) continue;
    const rawNode = nodes[row];
    const node = nodeOf[rawNode];
    const sampleType = sampleTypeOf[rawNode];
    const thread = threadTable.threadOf(threads[row], groupingOf[rawNode]);
    const startMs = originMs === undefined ? 0 : starts[row] * scale - originMs;
    total += weight;
    if (!Number.isFinite(total + startMs)) throw damaged('its values are too large to add up');

    let target = size;
    if (has.times) {
      const last = size - 1;
      const isSameStack =
        size > 0 && nodes[last] === node && threads[last] === thread && sampleTypes[last] === sampleType;
      if (isSameStack && startMs - (starts[last] + weights[last]) < roundingMs) target = last;
      if (groupings[groupingOf[rawNode]].isMeasured) extend(measured, startMs, startMs + weight);
    } else {
      const key = keys.child(keys.child(0, node), thread * sampleTypeCount + sampleType);
      target = (rowOfKey[key] ||= size + 1) - 1;
    }
    if (target < size) {
      weights[target] += weight;
      if (has.counts) counts[target] += count;
      continue;
    }
    nodes[size] = node;
    threads[size] = thread;
    weights[size] = weight;
    sampleTypes[size] = sampleType;
    if (has.times) starts[size] = startMs;
    if (has.counts) counts[size] = count;
    size++;
  }

  const measuredMs: Span[] = [];
  for (const [start, end] of measured.sort((a, b) => a[0] - b[0])) extend(measuredMs, start, end);
  const samples = rows.samples(size, has);
  if (sampler || marksStates) samples.sampleType = sampleTypes.subarray(0, size);
  return { samples, measuredMs };
}

function extend(spans: Span[], start: number, end: number): void {
  const last = spans.at(-1);
  if (last && start >= last[0] && start - last[1] < roundingMs) last[1] = Math.max(last[1], end);
  else spans.push([start, end]);
}
