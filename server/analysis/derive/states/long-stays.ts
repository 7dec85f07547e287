import { defaultQuery } from '../../../contract/query.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { SampleType, timeRows, type Dataset } from '../../../model/dataset.ts';
import { classifyFrames } from '../../select/methods/roles.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { Activity } from './activity.ts';
import { gcPausesOf } from './overlap.ts';
import { hasReliableSampleTypes } from './sample-types.ts';

/** By node, the time of its rows that are only presumed to be running. */
export type LongStays = Map<number, number>;

/** About three samples in a row. */
const longStayMs = 4;
/** Less than this at one place changes no conclusion. At start-up, it is usually the JIT. */
const leastTotalMs = 100;
const motionlessMs = 1000;

function addTo(sums: Map<number, number>, node: number, value: number): void {
  sums.set(node, (sums.get(node) ?? 0) + value);
}

/** Where sample types hold: the places at which most time outside managed code comes in long stays. */
function findByStayLength(dataset: Dataset, activities: Uint8Array): LongStays {
  const { node, weight, startMs, count } = timeRows(dataset);
  const pauses = gcPausesOf(dataset);
  const inLongStays = new Map<number, number>();
  for (let row = 0; row < node.length; row++) {
    if (activities[row] !== Activity.presumedRunning) continue;
    // One sample can weigh much because the sampler was late, and a thread that starts a GC stays in it.
    if (weight[row] < longStayMs || (count && count[row] < 2)) continue;
    const stayMs = weight[row] - (startMs ? pauses.within(startMs[row], weight[row]) : 0);
    if (stayMs >= longStayMs) addTo(inLongStays, node[row], stayMs);
  }
  const totals: LongStays = new Map();
  inLongStays.forEach((timeMs, each) => timeMs >= leastTotalMs && totals.set(each, 0));
  for (let row = 0; totals.size > 0 && row < node.length; row++)
    if (activities[row] === Activity.presumedRunning && totals.has(node[row])) addTo(totals, node[row], weight[row]);
  return new Map([...totals].filter(([each, totalMs]) => (inLongStays.get(each) as number) > totalMs / 2));
}

/** Elsewhere only a stack that never moves, or a frame that says "native", sets a long stay apart from work. */
function findByMotion(dataset: Dataset, activities: Uint8Array): LongStays {
  const stays: LongStays = new Map();
  if (dataset.description.timeUnit !== 'milliseconds') return stays;
  const { node, thread, weight, sampleType } = timeRows(dataset);
  const { fn } = dataset.tree;
  const roles = classifyFrames(dataset);
  const isUser = markUserCode(dataset, defaultQuery);
  const [nodeMs, threadMs] = [new Float64Array(fn.length), new Float64Array(dataset.threads.length)];
  for (let row = 0; row < node.length; row++) {
    threadMs[thread[row]] += weight[row];
    if (activities[row] === Activity.presumedRunning) nodeMs[node[row]] += weight[row];
  }
  // Few nodes have enough time on all threads together, so only those are summed by thread.
  const places = new Map<number, { firstRow: number; timeMs: number }>();
  for (let row = 0; row < node.length; row++) {
    if (activities[row] !== Activity.presumedRunning || nodeMs[node[row]] < motionlessMs) continue;
    const key = thread[row] * fn.length + node[row];
    const place = places.get(key) ?? { firstRow: row, timeMs: 0 };
    place.timeMs += weight[row];
    places.set(key, place);
  }
  for (const { firstRow: row, timeMs } of places.values()) {
    const leaf = fn[node[row]];
    // The runtime's sampler shows no frame for a call into native code that was inlined. Other profilers do.
    const mayBeNative = !isUser[leaf] || sampleType?.[row] === SampleType.external;
    const share = roles[leaf] & Role.opaque ? 0.5 : mayBeNative ? 0.98 : Infinity;
    if (timeMs >= Math.max(motionlessMs, share * threadMs[thread[row]])) addTo(stays, node[row], timeMs);
  }
  return stays;
}

export const findLongStays = (dataset: Dataset, activities: Uint8Array): LongStays =>
  (hasReliableSampleTypes(dataset) ? findByStayLength : findByMotion)(dataset, activities);
