import { formatShare, plural, shareOf } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import type { Problem } from '../../contract/schemas/basics.ts';
import { FunctionKind, timeRows, type Dataset } from '../../model/dataset.ts';
import { findTruncatedStacks } from '../filters/truncation.ts';
import { memoize } from '../support/memo.ts';
import { State, classifyThreads } from '../threads/states.ts';

const noticeableUnnamedShare = 0.01;
const enoughSamples = 200;

/** The half-width of the 95% interval of a share near one half. */
const uncertaintyOf = (samples: number): string =>
  `±${Math.min(50, Math.round(100 / Math.sqrt(samples)))} percentage points`;

/** How far a profile can be trusted: what its decoder found, and what its numbers show. */
export const collectWarnings = memoize((dataset: Dataset): Problem[] => {
  const { description, functions, tree } = dataset;
  const { node, weight, count } = timeRows(dataset);
  const states = classifyThreads(dataset, defaultQuery);
  const isTruncated = findTruncatedStacks(dataset);
  const sums = { total: 0, unnamed: 0, running: 0, unnamedRunning: 0, truncated: 0, samples: 0 };
  for (let row = 0; row < node.length; row++) {
    sums.total += weight[row];
    if (count) sums.samples += count[row];
    const runningWeight = states[row] === State.running ? weight[row] : 0;
    sums.running += runningWeight;
    if (functions.kind[tree.fn[node[row]]] === FunctionKind.unnamed) {
      sums.unnamed += weight[row];
      sums.unnamedRunning += runningWeight;
    }
    if (isTruncated?.[node[row]]) sums.truncated += weight[row];
  }

  const warnings = [...dataset.warnings];
  const unnamedOfRunning = shareOf(sums.unnamedRunning, sums.running);
  if (Math.max(shareOf(sums.unnamed, sums.total), unnamedOfRunning) >= noticeableUnnamedShare) {
    warnings.push({
      code: 'unnamed-frames',
      message: `${formatShare(sums.unnamed / sums.total)} of the time (${formatShare(unnamedOfRunning)} of the running time) is in unnamed frames, where a wait may pass for work: go by their callers, or record again and let the recording end by itself, so that the runtime can write its names.`,
    });
  }
  if (sums.truncated > 0) {
    warnings.push({
      code: 'stack-cap',
      message: `${formatShare(sums.truncated / sums.total)} of the time is in stacks truncated at the runtime's ${description.stackCap}-frame cap, whose outer callers are lost and undercounted: rely on exclusive time, or record with dotTrace.`,
    });
  }
  if (description.counts === 'samples' && sums.samples > 0 && sums.samples < enoughSamples) {
    warnings.push({
      code: 'few-samples',
      message: `With only ${plural(sums.samples, 'sample')}, a share can be off by ${uncertaintyOf(sums.samples)}: record for longer.`,
    });
  }
  return warnings;
});
