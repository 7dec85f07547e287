import { shareOf } from '../../../contract/format.ts';
import { stateTotals } from '../../derive/states/totals.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { durationOf } from '../threads/duration.ts';
import { wholeTotalsOf } from '../tables/totals.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { sumOf } from '../../support/sums.ts';
import { TopDownBranch } from '../../select/tree/branch.ts';
import { ChangeBranch } from './change-branch.ts';
import type { Variation } from './noise.ts';
import { meansOf, type Run } from './runs.ts';

// A change of code moves some pieces of the call tree, and a change of speed moves all: see docs/reference.md.
const pieceShare = 0.04;
const fewestPieces = 4;
/** How much a program follows the recorder's measure of speed, and how far that may be off, by itself and for each part of the speed's change. */
const [sensitivity, probeError, errorPerChange] = [0.9, 0.06, 0.25];
/** It is of one core, and says nothing of the way between two. */
const errorPerThread = 0.4;
/** Without that measure: as the bulk of the code tells, or where there is too little to tell. */
const [mostDrift, blindDrift] = [0.5, 0.08];
const mostDepth = 500;
const [leastScatter, scatterPerCompiling, scatterPerCrowding] = [0.07, 0.5, 0.15];

/** The ratios of later to earlier running time in pieces of the call tree, each with its share of the earlier, least first. */
export function cutIntoPieces(runs: Run[], methodCount: number): [ratio: number, share: number][] {
  const parts = runs.map(({ profile }) => [new TopDownBranch(profile)]);
  const root = new ChangeBranch({ runs, widths: new Float64Array(methodCount) }, 0, parts);
  const pieces: [number, number][] = [];
  /** Gives what has been cut off beneath it. */
  function cut(branch: ChangeBranch, depth: number): [before: number, after: number] {
    let [before, after] = [0, 0];
    for (const child of depth < mostDepth ? branch.children(pieceShare * root.before) : []) {
      if (child.fn < 0 || child.inclusive < pieceShare * root.before) continue;
      const [was, is] = cut(child, depth + 1);
      [before, after] = [before + was, after + is];
    }
    const [was, is] = [branch.before - before, branch.after - after];
    // What one side lacks is new, gone or inlined, and says nothing of the machine.
    if (was > 0 && is > 0 && Math.min(was / root.before, is / root.after) >= pieceShare)
      pieces.push([is / was, was / root.before]);
    else if (branch.before > 0 && branch.after > 0) return [before, after];
    return [branch.before, branch.after];
  }
  cut(root, 0);
  return pieces.sort((a, b) => a[0] - b[0]);
}

/** For each run, what its running time would be multiplied by at the earlier side's speed of the machine. Empty if one does not say. */
export function measurePaces(datasets: Dataset[], afterCount: number): number[] {
  const speeds = datasets.map(({ description: { machineSpeed = 0 } }) => machineSpeed ** sensitivity);
  const earlier = speeds.slice(afterCount);
  return speeds.includes(0) ? [] : speeds.map((speed) => (speed * sumOf(earlier, (each) => 1 / each)) / earlier.length);
}

/** While the JIT still optimises, a method's time depends on when its turn came. Neighbours on a core empty its caches. */
function scatterOf(runs: Run[]): number {
  const compiling = runs.map(({ profile }) => {
    const fn = profile.methods.functions.name.indexOf('[JIT compiler]');
    return fn < 0 ? 0 : shareOf(wholeTotalsOf(profile).inclusive[fn], profile.inclusive[0]);
  });
  const crowded = runs.map(({ dataset, query }) => {
    const { running, preempted } = stateTotals(dataset, query);
    return shareOf(preempted, running + preempted);
  });
  return leastScatter + scatterPerCompiling * Math.min(...compiling) + scatterPerCrowding * Math.max(...crowded);
}

export interface Drift extends Required<Variation> {
  /** Set where nearly all code changed by one factor, which is more than a machine's speed explains. */
  commonFactor?: number;
}

/**
 * What the machine's speed may have done beyond the runs' paces. A change of code moves some methods, and a change of
 * speed moves all, so the bulk of them tells.
 */
export function estimateDrift(runs: Run[], methodCount: number): Drift {
  const isProbed = runs.every(({ dataset }) => dataset.description.machineSpeed);
  const slowdown = Math.abs(
    Math.log(
      meansOf(
        runs,
        runs.map(({ pace }) => pace),
      ).after,
    ),
  );
  const threads = runs.map(({ dataset }) => shareOf(stateTotals(dataset, defaultQuery).running, durationOf(dataset)));
  const parallelError = errorPerThread * Math.min(1, Math.max(0, Math.min(...threads) - 1));
  const most = isProbed ? probeError + errorPerChange * slowdown + parallelError : mostDrift;
  const pieces = cutIntoPieces(
    runs.map((run) => ({ ...run, factor: run.factor * run.pace })),
    methodCount,
  );
  const blind = isProbed ? errorPerChange * slowdown : blindDrift;
  const scatter = scatterOf(runs);
  if (pieces.length < fewestPieces) return { scatter, drift: [blind, blind] };
  const at = (quantile: number): number => pieces[Math.round(quantile * (pieces.length - 1))][0];
  const [low, middle, high] = [at(0.2), at(0.5), at(0.8)];
  const isBeyond = low > 1 + mostDrift || high < 1 / (1 + mostDrift);
  return {
    scatter,
    drift: [1 - Math.max(1 / (1 + most), Math.min(1, middle)), Math.min(most, Math.max(0, middle - 1))],
    commonFactor: isBeyond && high / low < 1 + mostDrift ? middle : undefined,
  };
}
