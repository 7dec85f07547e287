import { formatShare, plural, shareOf } from '../contract/format.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Problem } from '../contract/schemas/basics.ts';
import { FunctionKind, type Profile } from '../profile/profile.ts';
import { cutStacksOf } from './cut-stacks.ts';
import { memoize } from './memo.ts';
import { State, statesOf } from './thread-states.ts';

const noticeableUnnamedShare = 0.01;
const enoughSamples = 200;

/** The half-width of the 95% interval of a share near one half. */
const uncertaintyOf = (samples: number): string =>
  `±${Math.min(50, Math.round(100 / Math.sqrt(samples)))} percentage points`;

/** How far a profile can be trusted: what its decoder found, and what its numbers show. */
export const warningsOf = memoize((profile: Profile): Problem[] => {
  const { description, functions, tree } = profile;
  const { node, weight, count } = profile.metrics.time;
  const states = statesOf(profile, defaultQuery);
  const isCut = cutStacksOf(profile);
  const sums = { total: 0, unnamed: 0, running: 0, unnamedRunning: 0, cut: 0, samples: 0 };
  for (let row = 0; row < node.length; row++) {
    sums.total += weight[row];
    if (count) sums.samples += count[row];
    const runningWeight = states[row] === State.running ? weight[row] : 0;
    sums.running += runningWeight;
    if (functions.kind[tree.fn[node[row]]] === FunctionKind.unnamed) {
      sums.unnamed += weight[row];
      sums.unnamedRunning += runningWeight;
    }
    if (isCut?.[node[row]]) sums.cut += weight[row];
  }

  const warnings = [...profile.warnings];
  const unnamedOfRunning = shareOf(sums.unnamedRunning, sums.running);
  if (Math.max(shareOf(sums.unnamed, sums.total), unnamedOfRunning) >= noticeableUnnamedShare) {
    warnings.push({
      code: 'unnamed-frames',
      message: `${formatShare(sums.unnamed / sums.total)} of the time (${formatShare(unnamedOfRunning)} of the running time) is in unnamed frames, where a wait may pass for work: go by their callers, or record again and let the recording end by itself, so that the runtime can write its names.`,
    });
  }
  if (sums.cut > 0) {
    warnings.push({
      code: 'stack-cap',
      message: `${formatShare(sums.cut / sums.total)} of the time is in stacks cut at the runtime's ${description.stackCap}-frame cap, whose outer callers are lost and undercounted: rely on exclusive time, or record with dotTrace.`,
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
