import { formatBytes, formatMs, formatShare, plural, shareOf } from '../../../contract/format.ts';
import { defaultQuery } from '../../../contract/query.ts';
import { findMetric, timeRows } from '../../../model/dataset.ts';
import { isExact } from '../../../model/sampler.ts';
import { isBusy } from '../../derive/states/activity.ts';
import { gcPausesOf } from '../../derive/states/overlap.ts';
import { knownWait } from '../../derive/states/stack-context.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { scopedTotals } from '../../views/tables/hotspots.ts';
import { chargeToUserCode, findCulprit, type Culprit } from '../blame.ts';
import { filterWith, type Evidence, type Ranked, type Rule } from '../evidence.ts';

const allocateLess = 'Allocate less there: reuse buffers, and avoid LINQ, boxing and string building in hot code.';

const gcFrameName = '[Garbage collection]';

/** dotTrace has no GC events, but shows collections as a frame under the method that caused them. */
function findByFrames({ running }: Evidence): Ranked | undefined {
  const gcFrame = running.methods.functions.name.indexOf(gcFrameName);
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

function ownerOfMost({ running }: Evidence, charged: Float64Array): Culprit | undefined {
  const owner = findCulprit(running, charged);
  return owner && owner.value >= sumColumn(charged) * 0.6 ? owner : undefined;
}

/** A collection starts in an allocation, so whoever was nearly always at work during the pauses is the likely allocator. */
function findWorkerAtPauses(evidence: Evidence): Culprit | undefined {
  const { dataset, rows, owners, contexts, running } = evidence;
  const { startMs } = timeRows(dataset);
  const pauses = gcPausesOf(dataset);
  const charged = new Float64Array(running.methods.count);
  // An exact sampler shows who collected, while the other threads are only paused.
  const gcFrame = isExact(dataset) ? dataset.functions.name.indexOf(gcFrameName) : -1;
  if (gcFrame > 0)
    return ownerOfMost(
      evidence,
      chargeToUserCode(running, (fn) => fn === gcFrame),
    );
  for (let row = 0; startMs && row < startMs.length; row++) {
    const [node, activity] = [rows.node[row], rows.activity[row]];
    if (isBusy(activity) && !(contexts[node] & knownWait))
      charged[owners.method[node]] += pauses.within(startMs[row], rows.weight[row]);
  }
  return ownerOfMost(evidence, charged);
}

export const gcPressure: Rule = (evidence) => {
  const { gc } = evidence.runtime;
  // A few collections that the program asks for, as BenchmarkDotNet does between iterations, are no sign of pressure.
  const induced = sumOf(gc.reasons, ({ name, count }) => (name.startsWith('Induced') ? count : 0));
  if (induced >= 20 && induced >= 0.8 * gc.count && gc.pauseShare >= 0.3 && !evidence.query.measured) {
    return {
      kind: 'gc',
      title: `Forced collections: the program asked for ${plural(induced, 'collection')}, and was paused for ${formatShare(gc.pauseShare)} of the run (${formatMs(gc.pauseTotalMs)})`,
      advice: 'Search the code for calls of GC.Collect, and leave the timing to the runtime.',
      link: { view: 'runtime' },
      severity: gc.pauseShare,
    };
  }
  // An exact sampler has that frame too, but there the events say that the collections were few or asked for.
  if (gc.count - induced < 5) return gc.count && isExact(evidence.dataset) ? undefined : findByFrames(evidence);

  const allocations = findMetric(evidence.dataset, 'allocations') && filterWith(evidence, { metric: 'allocations' });
  const bytesPerSecond = shareOf(allocations?.inclusive[0] ?? 0, evidence.durationMs / 1000);
  if (gc.pauseShare < (bytesPerSecond < 200e6 ? 0.1 : 0.02)) return undefined;
  const pauses = `${plural(gc.count, 'collection')} paused ${formatShare(gc.pauseShare)} of the run (${formatMs(gc.pauseTotalMs)})`;
  const allocator = allocations && findCulprit(allocations, chargeToUserCode(allocations));
  if (allocator && allocator.value >= allocations.inclusive[0] / 5) {
    return {
      kind: 'gc',
      title: `GC pressure: ${allocator.label} allocates about ${formatShare(allocator.value / allocations.inclusive[0])} of ${formatBytes(bytesPerSecond)}/s, and ${pauses}`,
      advice: allocateLess,
      link: { metric: 'allocations', justMyCode: true, selected: allocator.key },
      severity: 0.5 + gc.pauseShare,
    };
  }
  const worker = allocations ? undefined : findWorkerAtPauses(evidence);
  return {
    kind: 'gc',
    title: `GC pressure: ${pauses}${worker ? `, mostly while ${worker.label} ran` : ''}`,
    advice: allocations ? '' : 'Record with --allocations to see what is allocated, and where.',
    link: allocations ? { metric: 'allocations' } : { view: 'runtime' },
    severity: gc.pauseShare,
  };
};
