import { formatBytes, formatCount, formatMs, formatShare, plural, shareOf } from '../../contract/format.ts';
import { defaultQuery } from '../../contract/query.ts';
import { FunctionKind } from '../../profile/profile.ts';
import { scopedTotals } from '../hotspots.ts';
import { largestAt } from '../sums.ts';
import { chargeToUserCode, culpritOf, viewWith, type Evidence, type Ranked, type Rule } from './evidence.ts';

const allocateLess = 'Allocate less there: reuse buffers, and avoid LINQ, boxing and string building in hot code.';

/** dotTrace has no GC events, but shows collections as a frame under the method that caused them. */
function gcFrames({ running }: Evidence): Ranked | undefined {
  const gcFrame = running.methods.functions.name.indexOf('[Garbage collection]');
  const share = gcFrame < 0 ? 0 : shareOf(scopedTotals(running, defaultQuery).exclusive[gcFrame], running.inclusive[0]);
  const cause =
    share >= 0.15
      ? culpritOf(
          running,
          chargeToUserCode(running, (fn) => fn === gcFrame),
        )
      : undefined;
  if (!cause) return undefined;
  return {
    kind: 'gc',
    title: `GC pressure: collections take ${formatShare(share)} of the running time, most of it under ${cause.label}`,
    advice: allocateLess,
    view: { direction: 'bottom-up', path: [running.methods.keyOf(gcFrame)], selected: cause.key },
    severity: 0.3 + share,
  };
}

export const gcPressure: Rule = (evidence) => {
  const { gc } = evidence.runtime;
  // Collections that the program asks for, as BenchmarkDotNet does between iterations, are no sign of pressure.
  const forced = gc.reasons.filter(({ name }) => name.startsWith('Induced')).reduce((sum, { count }) => sum + count, 0);
  if (gc.count - forced < 5) return gcFrames(evidence);

  const allocations = evidence.profile.metrics.allocations && viewWith(evidence, { metric: 'allocations' });
  const bytesPerSecond = shareOf(allocations?.inclusive[0] ?? 0, evidence.durationMs / 1000);
  if (gc.pauseShare < 0.1 && bytesPerSecond < 200e6) return undefined;
  const pauses = `${plural(gc.count, 'collection')} paused ${formatShare(gc.pauseShare)} of the run (${formatMs(gc.pauseTotalMs)})`;
  const allocator = allocations && culpritOf(allocations, chargeToUserCode(allocations));
  return {
    kind: 'gc',
    title: allocator
      ? `GC pressure: ${allocator.label} allocates about ${formatShare(allocator.value / allocations.inclusive[0])} of ${formatBytes(bytesPerSecond)}/s, and ${pauses}`
      : `GC pressure: ${pauses}`,
    advice: allocator ? allocateLess : 'Record with allocations switched on to see which method causes them.',
    view: allocator
      ? { metric: 'allocations', justMyCode: evidence.running.isUser[allocator.fn] === 1, selected: allocator.key }
      : { view: 'runtime' },
    severity: (allocator ? 0.5 : 0) + gc.pauseShare,
  };
};

export const exceptionStorm: Rule = (evidence) => {
  if (!evidence.profile.metrics.exceptions) return undefined;
  const view = viewWith(evidence, { metric: 'exceptions', types: true });
  const count = view.inclusive[0];
  const perSecond = shareOf(count, evidence.durationMs / 1000);
  if (count < 100 || perSecond < 100) return undefined;

  const { methods } = view;
  const type = largestAt(
    scopedTotals(view, defaultQuery).exclusive,
    (fn) => methods.functions.kind[fn] === FunctionKind.type,
  );
  const thrower = culpritOf(
    view,
    chargeToUserCode(view, (fn) => fn === type),
  );
  const source = thrower ? `; ${formatCount(thrower.value)} are ${methods.labelOf(type)} from ${thrower.label}` : '';
  return {
    kind: 'exceptions',
    title: `Exception storm: ${formatCount(count)} thrown, ${formatCount(perSecond)} a second${source}`,
    advice: 'A throw costs microseconds even when it is caught: test first, or use a Try method.',
    view: { metric: 'exceptions', types: true, selected: thrower?.key },
    severity: Math.min(1, 0.2 + perSecond / 1500),
  };
};
