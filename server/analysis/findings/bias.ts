import { Role } from '../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../model/dataset.ts';
import { isBiased } from '../../model/sampler.ts';
import { classifyFrames } from '../select/methods/roles.ts';
import { isRunning } from '../derive/states/activity.ts';
import { weightOf } from './blame.ts';
import type { Evidence, Ranked } from './evidence.ts';

/**
 * How much of these rows' time the sampler's bias cannot explain. A thread runs on to its next safe point, so one
 * innermost method can collect nearly all samples of the code before it, whatever their type and however unbroken their
 * run. The time in the other innermost methods is evidence, and so is waiting. docs/performance.md has the measurement.
 */
function weightBeyondBias(evidence: Evidence, some: number[]): number {
  const { dataset, rows } = evidence;
  const { parent, fn } = dataset.tree;
  const roles = classifyFrames(dataset);
  const isPartOfCaller = (each: number): boolean =>
    dataset.functions.kind[each] === FunctionKind.unnamed || (roles[each] & (Role.gcPoll | Role.collectsSamples)) !== 0;
  const byMethod = new Float64Array(roles.length);
  let most = 0;
  for (const row of some) {
    if (!isRunning(rows.activity[row])) continue;
    let node = rows.node[row];
    while (isPartOfCaller(fn[node])) node = parent[node];
    most = Math.max(most, (byMethod[fn[node]] += rows.weight[row]));
  }
  return weightOf(evidence, some) - most;
}

/** The work is real wherever it belongs, so it ranks above a parked thread or a busy machine, though below a proven cause. */
const highestSeverity = 0.15;

/** A finding that blames these rows is uncertain, unless `leastWeight` of them is beyond the sampler's bias. */
export function allowForBias(evidence: Evidence, finding: Ranked, some: number[], leastWeight: number): Ranked {
  if (!isBiased(evidence.dataset) || weightBeyondBias(evidence, some) >= leastWeight) return finding;
  return {
    ...finding,
    title: `${finding.title}. The runtime's sampler stops threads only at safe points, so that time may belong to other code`,
    advice: 'A recording by dotflame record on Linux would tell, since its sampler needs no safe points.',
    isUncertain: true,
    keepsRank: true,
    severity: Math.min(finding.severity, highestSeverity),
  };
}
