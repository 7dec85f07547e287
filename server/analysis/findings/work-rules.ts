import { formatShare, formatValue, shareOf } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import type { FilteredProfile } from '../filters/filtered-profile.ts';
import { scopedTotals } from '../tables/hotspots.ts';
import { chargeToUserCode, findCulprit, type Evidence, type Rule } from './evidence.ts';

/** In a program that mostly rests, or in a handful of samples, some method is always on top, and it means nothing. */
function isBusyEnough({ running, durationMs }: Evidence): boolean {
  const { count, inclusive } = running;
  const { unit, counts } = running.metric;
  if (unit === 'samples') return inclusive[0] >= 50;
  if (counts === 'samples' && (count?.[0] ?? 0) < 50) return false;
  return unit !== 'milliseconds' || inclusive[0] >= Math.max(50, durationMs / 4);
}

/** The own weight of `leaf` in the stacks that hold `caller`. */
function ownWeightUnder({ tree: { fn, end }, exclusive }: FilteredProfile, caller: number, leaf: number): number {
  let weight = 0;
  for (let node = 1, underUntil = 0; node < fn.length; node++) {
    if (fn[node] === caller) underUntil = Math.max(underUntil, end[node]);
    if (fn[node] === leaf && node < underUntil) weight += exclusive[node];
  }
  return weight;
}

export const dominantMethod: Rule = (evidence) => {
  const { running } = evidence;
  if (!isBusyEnough(evidence)) return undefined;
  const total = running.inclusive[0];
  const amount = (value: number): string =>
    `${formatShare(value / total)} of the running time (${formatValue(value, running.metric.unit)})`;

  const { exclusive, inclusive } = scopedTotals(running, defaultQuery);
  const hottest = findCulprit(running, exclusive);
  if (hottest && hottest.value >= total * 0.3) {
    const caller = running.isUser[hottest.fn]
      ? undefined
      : findCulprit(
          running,
          chargeToUserCode(running, (fn) => fn === hottest.fn),
        );
    const calledBy = caller && caller.fn !== hottest.fn ? caller : undefined;
    const underCaller =
      calledBy &&
      `, ${formatShare(ownWeightUnder(running, calledBy.fn, hottest.fn) / hottest.value)} of it under ${calledBy.label}, which takes ${formatShare(inclusive[calledBy.fn] / total)} in all`;
    return {
      kind: 'dominant-method',
      title: `${hottest.label} takes ${amount(hottest.value)}${underCaller ?? ''}`,
      advice: calledBy ? `Make ${calledBy.label} need it less often.` : 'Make it cheaper, or call it less often.',
      link: calledBy
        ? { direction: 'bottom-up', path: [hottest.key], selected: calledBy.key }
        : { view: 'callers', selected: hottest.key },
      severity: (0.5 * hottest.value) / total,
    };
  }

  const owner = findCulprit(running, chargeToUserCode(running));
  if (!owner || owner.value < total * 0.5) return undefined;
  return {
    kind: 'dominant-method',
    title: `${owner.label} takes ${amount(inclusive[owner.fn])}, mostly in itself, its lambdas and the framework code that it calls`,
    advice: 'The widest frames under it are the calls to make cheaper.',
    link: { focus: owner.key },
    severity: (0.5 * owner.value) / total,
  };
};

export const debugBuild: Rule = ({ dataset, running }) => {
  const debugModules = new Set(dataset.description.debugModules);
  if (!debugModules.size) return undefined;
  const { module } = running.methods.functions;
  const charged = new Map<string, number>();
  chargeToUserCode(running).forEach((value, fn) => {
    if (debugModules.has(module[fn]) && running.isUser[fn])
      charged.set(module[fn], (charged.get(module[fn]) ?? 0) + value);
  });
  const [name, value] = [...charged].sort((a, b) => b[1] - a[1])[0] ?? ['', 0];
  const share = shareOf(value, running.inclusive[0]);
  if (share < 0.05) return undefined;
  return {
    kind: 'debug-build',
    title: `${name} is a Debug build, and with the framework code that it calls takes ${formatShare(share)} of the running time`,
    advice: 'The JIT does not optimise it: record a Release build before you tune.',
    link: { justMyCode: true, group: 'assembly' },
    severity: 0.1,
  };
};

export const jitDominates: Rule = ({ runtime: { jit }, durationMs }) => {
  const share = Math.min(1, shareOf(jit.foregroundMs, durationMs));
  if (share < 0.3 || jit.foregroundMs < 30) return undefined;
  return {
    kind: 'jit',
    title: `Threads waited ${formatValue(jit.foregroundMs, 'milliseconds')} for the JIT, ${formatShare(share)} of the run`,
    advice: 'This is mostly start-up: record after warming up, or publish with ReadyToRun.',
    link: { view: 'runtime' },
    severity: share,
  };
};
