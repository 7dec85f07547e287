import { hasMeasuredStates } from '../../analysis/derive/clocks/apply-clocks.ts';
import { stacklessFrames } from '../../analysis/derive/clocks/stackless.ts';
import { stateTotals } from '../../analysis/derive/states/totals.ts';
import { describeMethod, type FilteredProfile } from '../../analysis/select/filters/filtered-profile.ts';
import { groupMethods } from '../../analysis/select/methods/groups.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { totalsOf } from '../../analysis/views/compare/changes.ts';
import { compareRuns, type Comparison } from '../../analysis/views/compare/comparison.ts';
import { meansOf, type Runs } from '../../analysis/views/compare/runs.ts';
import { findSlowerRoutes } from '../../analysis/views/compare/slower-routes.ts';
import { measureWaitingGrowth } from '../../analysis/views/compare/waiting-growth.ts';
import { compareMemory } from '../../analysis/views/overview/memory.ts';
import { formatValue } from '../../contract/format.ts';
import type { GateMeasure, GateResult, Growth } from '../../contract/gate.ts';
import { isSameNotice } from '../../contract/notices.ts';
import type { Query } from '../../contract/query.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { FunctionKind } from '../../model/dataset.ts';
import { changes } from '../thresholds.ts';
import { findDamage, findFailures, findThinRuns } from './doubts.ts';
import { judgeChange } from './judgement.ts';

const seenOnlyByExact = new Set(['[Garbage collection]', ...Object.values(stacklessFrames)]);

/** The runtime's sampler sees no thread without managed code, and takes no sample during a collection. */
function weightThatBothSee({ tree: { fn, end }, inclusive, methods }: FilteredProfile): number {
  let weight = inclusive[0];
  for (let node = 1; node < fn.length;) {
    const isUnseen = seenOnlyByExact.has(methods.functions.name[fn[node]]);
    if (isUnseen) weight -= inclusive[node];
    node = isUnseen ? end[node] : node + 1;
  }
  return weight;
}

/** A slowdown in native code is no part of running time, so a pass would hide it. */
function findUnknownGrowth({ runs, metric }: Comparison, total: Growth): string[] {
  if (runs[0].query.state !== 'running' || !metric.hasStates) return [];
  const { before, after } = meansOf(
    runs,
    runs.map(({ dataset, query, factor }) => factor * stateTotals(dataset, query).unknown),
  );
  if (after - before <= Math.max(total.noise, (before + total.before) * 0.25)) return [];
  return [
    `Time in native code that may be work or waiting grew from ${formatValue(before, metric.unit)} to ${formatValue(after, metric.unit)}. Record every run with dotflame record to tell which, since it measures each thread's processor time.`,
  ];
}

/** The total and the methods that matter, as the comparison's table has them. */
function measureRunning(
  comparison: Comparison,
  query: Query,
  limitPercent: number,
  isBiased: boolean,
): Pick<GateResult, 'total' | 'methods'> {
  const { runs } = comparison;
  function growthIn(valueOf: (run: number) => number): Growth {
    const change = comparison.changeIn(runs.map(({ factor }, run) => factor * valueOf(run)));
    return {
      ...change,
      isRegression: change.after - change.before > Math.max(change.noise, (change.before * limitPercent) / 100),
    };
  }
  const total = growthIn((run) => runs[run].profile.inclusive[0]);
  if (isBiased) total.isRegression &&= growthIn((run) => weightThatBothSee(runs[run].profile)).isRegression;

  const [groups, totals] = [groupMethods(comparison, query.group), totalsOf(comparison, query)];
  const { kind } = groups.methods.functions;
  // The recording's own counters cost more the longer it lasts, which is no fault of the program's.
  const isProfiler = new Uint8Array(kind.length);
  for (const { dataset, sharedOf } of groups.groupOf ? [] : runs)
    classifyFrames(dataset).forEach((roles, fn) => roles & Role.profiles && (isProfiler[sharedOf[fn]] = 1));
  const matters = (fn: number): boolean =>
    totals.some(
      ({ inclusive }, run) => inclusive[fn] > 0 && inclusive[fn] >= changes.gatedShare * runs[run].profile.inclusive[0],
    );
  const methods = [...kind.keys()]
    .filter((fn) => kind[fn] === FunctionKind.method && !isProfiler[fn] && matters(fn))
    .map((fn) => ({ fn, own: growthIn((run) => totals[run].exclusive[fn]) }))
    .sort((a, b) => b.own.after - b.own.before - (a.own.after - a.own.before))
    .map(({ fn }) => {
      const row = growthIn((run) => totals[run].inclusive[fn]);
      // A new method may only have been renamed, extracted or no longer inlined, so it fails only if the total grew too.
      const isRegression =
        !isBiased && row.isRegression && (row.before > 0 || total.after - total.before > total.noise);
      return { method: describeMethod(groups, fn), ...row, isRegression };
    });
  return { total, methods };
}

/** Only what its causes explain counts against the limit. */
function isOverLimit(
  { outcome, change: { before, after, machine }, causes }: Judgement,
  limitPercent: number,
): boolean {
  const chance = Math.max(0, causes.at(-1)?.amount ?? 0);
  return outcome === 'slower' && after - before - machine - chance > (before * limitPercent) / 100;
}

export interface GateOptions {
  limitPercent?: number;
  failOn?: GateMeasure[];
}

/** Tests whether the later runs are slower than the limit allows. */
export function runGate(
  runs: Runs,
  query: Query,
  { limitPercent = Infinity, failOn = ['overall'] }: GateOptions,
): GateResult {
  const judgement = judgeChange(runs, query);
  // The single measures are of whole recordings, unless a scale is asked for. A benchmark's whole depends on how often it chose to run.
  const isWhole = query.scale === 'auto' && !failOn.includes('overall') && judgement.change.scale !== 'per-operation';
  const comparison = compareRuns(runs, isWhole ? { ...query, scale: 'absolute' } : query);
  const { metric, scale, matching } = comparison;
  const samplerMismatch = comparison.notices.find(({ code }) => code === 'samplers-differ');
  const { total, methods } = measureRunning(comparison, query, limitPercent, !!samplerMismatch);
  const alertPercent = Number.isFinite(limitPercent) ? limitPercent : 100 * changes.routeShare;
  const waiting = measureWaitingGrowth(comparison, alertPercent);
  const slowerRoutes = findSlowerRoutes(runs, query, alertPercent);

  const measures: Record<GateMeasure, () => [hasGrown: boolean | undefined, doubts: string[]]> = {
    overall: () => [isOverLimit(judgement, limitPercent), judgement.doubts],
    running: () => [
      [total, ...methods].some(({ isRegression }) => isRegression),
      [...findThinRuns(comparison), ...findUnknownGrowth(comparison, total)],
    ],
    blocked: () => [
      waiting.blocked?.isRegression,
      waiting.blocked ? [] : ['Blocked time needs snapshots in milliseconds that record waiting too.'],
    ],
    duration: () => [
      waiting.duration?.isRegression,
      waiting.duration ? [] : ['The duration needs snapshots in milliseconds.'],
    ],
    latency: () => [
      !!slowerRoutes?.length,
      slowerRoutes
        ? findFailures(comparison, query)
        : ['No route has five requests in every run: record with --requests, under load.'],
    ],
  };
  const results = failOn.map((measure) => measures[measure]());
  const damage = findDamage(comparison, query, failOn.includes('running'));
  const doubts = [...new Set([...damage, ...results.flatMap(([, some]) => some)])];
  const failedOn = damage.length ? [] : failOn.filter((_, index) => results[index][0]);
  const [first, ...others] = comparison.runs.map(({ profile }) => profile.notices);
  return {
    verdict: failedOn.length ? 'fail' : doubts.length ? 'inconclusive' : 'pass',
    failedOn,
    judgement,
    unit: metric.unit,
    scale,
    stateSource: matching.datasets.every(hasMeasuredStates) ? 'measured' : 'inferred',
    total,
    ...waiting,
    slowerRoutes,
    methods,
    memoryChange: compareMemory(runs.before[0], runs.after[0]),
    doubts,
    notices: first.filter((notice) => others.every((some) => some.some((other) => isSameNotice(notice, other)))),
  };
}
