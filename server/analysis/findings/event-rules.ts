import { formatBytes, formatCount, formatMs, formatShare, plural, shareOf } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import { findMetric, FunctionKind } from '../../model/dataset.ts';
import { largestAt } from '../support/sums.ts';
import { scopedTotals } from '../tables/hotspots.ts';
import { chargeToUserCode, filterWith, findCulprit, type Evidence, type Ranked, type Rule } from './evidence.ts';

const allocateLess = 'Allocate less there: reuse buffers, and avoid LINQ, boxing and string building in hot code.';

/** dotTrace has no GC events, but shows collections as a frame under the method that caused them. */
function gcFrames({ running }: Evidence): Ranked | undefined {
  const gcFrame = running.methods.functions.name.indexOf('[Garbage collection]');
  const share = gcFrame < 0 ? 0 : shareOf(scopedTotals(running, defaultQuery).exclusive[gcFrame], running.inclusive[0]);
  const cause =
    share >= 0.15
      ? findCulprit(
          running,
          chargeToUserCode(running, (fn) => fn === gcFrame),
        )
      : undefined;
  if (!cause) return undefined;
  return {
    kind: 'gc',
    title: `GC pressure: collections take ${formatShare(share)} of the running time, most of it under ${cause.label}`,
    advice: allocateLess,
    link: { direction: 'bottom-up', path: [running.methods.keyOf(gcFrame)], selected: cause.key },
    severity: 0.3 + share,
  };
}

export const gcPressure: Rule = (evidence) => {
  const { gc } = evidence.runtime;
  // Collections that the program asks for, as BenchmarkDotNet does between iterations, are no sign of pressure.
  const forced = gc.reasons.filter(({ name }) => name.startsWith('Induced')).reduce((sum, { count }) => sum + count, 0);
  if (gc.count - forced < 5) return gcFrames(evidence);

  const allocations = findMetric(evidence.dataset, 'allocations') && filterWith(evidence, { metric: 'allocations' });
  const bytesPerSecond = shareOf(allocations?.inclusive[0] ?? 0, evidence.durationMs / 1000);
  if (gc.pauseShare < 0.1 && bytesPerSecond < 200e6) return undefined;
  const pauses = `${plural(gc.count, 'collection')} paused ${formatShare(gc.pauseShare)} of the run (${formatMs(gc.pauseTotalMs)})`;
  const allocator = allocations && findCulprit(allocations, chargeToUserCode(allocations));
  return {
    kind: 'gc',
    title: allocator
      ? `GC pressure: ${allocator.label} allocates about ${formatShare(allocator.value / allocations.inclusive[0])} of ${formatBytes(bytesPerSecond)}/s, and ${pauses}`
      : `GC pressure: ${pauses}`,
    advice: allocator ? allocateLess : 'Record with allocations switched on to see which method causes them.',
    link: allocator
      ? { metric: 'allocations', justMyCode: evidence.running.isUser[allocator.fn] === 1, selected: allocator.key }
      : { view: 'runtime' },
    severity: (allocator ? 0.5 : 0) + gc.pauseShare,
  };
};

export const exceptionStorm: Rule = (evidence) => {
  if (!findMetric(evidence.dataset, 'exceptions')) return undefined;
  const profile = filterWith(evidence, { metric: 'exceptions', types: true });
  const count = profile.inclusive[0];
  const perSecond = shareOf(count, evidence.durationMs / 1000);
  if (count < 100 || perSecond < 100) return undefined;

  const { methods } = profile;
  const type = largestAt(
    scopedTotals(profile, defaultQuery).exclusive,
    (fn) => methods.functions.kind[fn] === FunctionKind.type,
  );
  const thrower = findCulprit(
    profile,
    chargeToUserCode(profile, (fn) => fn === type),
  );
  const source = thrower ? `; ${formatCount(thrower.value)} are ${methods.labelOf(type)} from ${thrower.label}` : '';
  return {
    kind: 'exceptions',
    title: `Exception storm: ${formatCount(count)} thrown, ${formatCount(perSecond)} a second${source}`,
    advice: 'A throw costs microseconds even when it is caught: test first, or use a Try method.',
    link: { metric: 'exceptions', types: true, selected: thrower?.key },
    severity: Math.min(1, 0.2 + perSecond / 1500),
  };
};
