import { threadStates } from '../../../contract/filters.ts';
import { formatShare, plural, shareOf } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import type { Problem } from '../../../contract/schemas/basics.ts';
import { FunctionKind, SampleType, timeRows, type Dataset } from '../../../model/dataset.ts';
import { findTruncatedStacks } from '../../select/filters/truncation.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { hasLostName } from '../../select/methods/unnamed.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { classifyThreads, State } from '../../derive/states/states.ts';
import { memoize } from '../../support/memo.ts';
import { largestAt, sumColumn } from '../../support/sums.ts';
import { durationOf } from '../threads/duration.ts';
import { findPoolQueue } from './pool-queue.ts';

/** A smaller share of running or blocked time cannot change which method is to blame. */
const shareThatMatters = 0.1;
/** These decoder warnings already say why names are missing, and what to do. */
const explainsMissingNames = ['no-rundown', 'rundown-incomplete', 'no-symbols', 'cut-short'];
const enoughSamples = 200;

/** The half-width of the 95% interval of a share near one half. */
const uncertaintyOf = (samples: number): string =>
  `±${Math.min(50, Math.round(100 / Math.sqrt(samples)))} percentage points`;

/** The larger of the shares of running and of blocked time whose stacks pass a test, if it matters. */
function describeShare(dataset: Dataset, test: (node: number) => boolean): string | undefined {
  const { node: recordedNode, asyncNode: node = recordedNode, weight } = timeRows(dataset);
  const states = classifyThreads(dataset, defaultQuery);
  const [totals, passed] = [0, 1].map(() => new Float64Array(threadStates.length));
  for (let row = 0; row < node.length; row++) {
    totals[states[row]] += weight[row];
    if (test(node[row])) passed[states[row]] += weight[row];
  }
  // In a program that hardly runs, a few samples are a large share.
  const least = dataset.description.timeUnit === 'milliseconds' ? durationOf(dataset) / 100 : 0;
  const shares = passed.map((each, state) => (state === State.idle || each < least ? 0 : shareOf(each, totals[state])));
  const state = shares[State.running] >= shareThatMatters ? State.running : largestAt(shares);
  return shares[state] >= shareThatMatters
    ? `${formatShare(shares[state])} of the ${threadStates[state]} time`
    : undefined;
}

function describeBrokenShare(dataset: Dataset): string | undefined {
  const { fn, end } = dataset.tree;
  const broken = dataset.functions.name.indexOf('[broken stack]');
  if (broken < 0) return undefined;
  const isBroken = new Uint8Array(fn.length);
  for (let node = 1; node < fn.length; node++) if (fn[node] === broken) isBroken.fill(1, node, end[node]);
  return describeShare(dataset, (node) => isBroken[node] === 1);
}

/** The exact sampler also looks at each wait, which says nothing of where a thread runs. */
function countSamples(dataset: Dataset): number {
  const { count, sampleType, weight, takenAtMs } = timeRows(dataset);
  const isOnCpu = (_: number, row: number): boolean => sampleType?.[row] === SampleType.onCpu;
  const runs = takenAtMs && sumColumn(weight.filter(isOnCpu)) >= shareThatMatters * durationOf(dataset);
  return sumColumn((runs ? count?.filter(isOnCpu) : count) ?? []);
}

/** How far a dataset can be trusted: what its decoder found, and what its numbers show. */
export const collectWarnings = memoize((dataset: Dataset): Problem[] => {
  const { description, functions, tree } = dataset;
  const warnings = [...dataset.warnings];
  const naming = { methods: methodsOf(dataset), isUser: markUserCode(dataset, defaultQuery) };
  const unnamedShare =
    functions.kind.includes(FunctionKind.unnamed) && describeShare(dataset, (node) => hasLostName(tree, naming, node));
  if (unnamedShare && !warnings.some(({ code }) => code === 'native-aot')) {
    const isExplained = warnings.some(({ code }) => explainsMissingNames.includes(code));
    warnings.push({
      code: 'unnamed-frames',
      message: `${unnamedShare} is in unnamed frames${isExplained ? ', which no finding blames' : ", such as the runtime's stubs and native code: go by their callers"}.`,
    });
  }
  const isTruncated = findTruncatedStacks(dataset);
  const truncatedShare = isTruncated && describeShare(dataset, (node) => isTruncated[node] === 1);
  if (truncatedShare) {
    warnings.push({
      code: 'stack-cap',
      message: `${truncatedShare} is in stacks truncated at the runtime's ${description.stackCap}-frame cap, whose outer callers are lost and undercounted: record with dotflame record on Linux, whose own sampler has no such cap, or with dotTrace.`,
    });
  }
  const brokenShare = describeBrokenShare(dataset);
  if (brokenShare) {
    warnings.push({
      code: 'broken-stacks',
      message: `${brokenShare} is in stacks that could not be walked to their end, whose outer callers are undercounted.`,
    });
  }
  const samples = countSamples(dataset);
  if (description.counts === 'samples' && samples > 0 && samples < enoughSamples) {
    warnings.push({
      code: 'few-samples',
      message: `With only ${plural(samples, 'sample')}, a share can be off by ${uncertaintyOf(samples)}: record for longer.`,
    });
  }
  const queue = dataset.spans && findPoolQueue(dataset);
  if (queue) {
    warnings.push({
      code: 'pool-queue',
      message: `Up to ${plural(queue.mostItems, 'work item')} waited for a pool thread. A request's latency starts when it gets one, so clients waited longer than shown, on every route.`,
    });
  }
  return warnings;
});
