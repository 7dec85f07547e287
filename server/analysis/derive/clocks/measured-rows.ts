import { shareOf } from '../../../contract/format.ts';
import { SampleType, type Samples } from '../../../model/dataset.ts';
import { sumColumn, sumOf } from '../../support/sums.ts';
import { SliceKind } from './attribute.ts';
import { DerivedRows } from './derived-rows.ts';
import { intervalsInWindow, NoSlot, type Slices } from './slices.ts';

/** Less than this is rounding. */
const leastMs = 1e-6;

/** Splits each row of time into the part that ran, the part that could not, and the part that waited. */
export function splitTimeRows(
  recorded: Samples,
  slices: Slices,
  kinds: Uint8Array,
  cpuMs: Float64Array,
  queueMs: Float64Array,
): Samples {
  const rows = new DerivedRows(recorded, slices);
  const types: number[] = [];
  let [slice, row, atMs, countGiven] = [0, -1, 0, 0];
  const add = (type: number, weight: number): void => {
    // Samples are whole, so each goes to the part in which its turn falls.
    const passed =
      recorded.weight[row] > 0 ? (atMs + weight - (recorded.startMs?.[row] ?? 0)) / recorded.weight[row] : 1;
    const count = Math.max(0, Math.round((recorded.count?.[row] ?? 0) * passed) - countGiven);
    if (types[rows.size - 1] !== type || !rows.extendLast(slice, weight, count)) {
      rows.addPart(slice, atMs, weight, count);
      types.push(type);
    }
    countGiven += count;
    atMs += weight;
  };

  for (; slice < kinds.length; slice++) {
    if (slices.row[slice] !== row) [row, countGiven] = [slices.row[slice], 0];
    atMs = slices.startMs[slice];
    const weight = slices.weight[slice];
    if (slices.slot[slice] === NoSlot.unmeasured || kinds[slice] === SliceKind.absent || weight === 0) {
      add(recorded.sampleType?.[row] ?? SampleType.unknown, weight);
      continue;
    }
    // Managed code has no way to wait by itself.
    const preemptedMs = kinds[slice] === SliceKind.managed ? weight - cpuMs[slice] : queueMs[slice];
    const waitingMs = weight - cpuMs[slice] - preemptedMs;
    if (cpuMs[slice] > leastMs) add(SampleType.onCpu, cpuMs[slice]);
    if (preemptedMs > leastMs) add(SampleType.preempted, preemptedMs);
    if (waitingMs > leastMs) add(SampleType.offCpu, waitingMs);
  }
  return { ...rows.finish({ counts: !!recorded.count }), sampleType: Uint8Array.from(types) };
}

export interface ClockTotals {
  /** By slice and by slot. What a slot has beyond its slices has no stack. */
  sliceMs: Float64Array;
  slotMs: number[];
  /** By thread, the node for time without a stack. */
  stacklessNodes: Int32Array;
  readingsMs: Float64Array;
}

/** One clock's time by stack. Each thread's rows add up to its clock. */
export function listClockRows(recorded: Samples, slices: Slices, kinds: Uint8Array, totals: ClockTotals): DerivedRows {
  const { sliceMs, slotMs, stacklessNodes, readingsMs } = totals;
  const { slots } = slices;
  const rows = new DerivedRows(recorded, slices);
  let slice = 0;
  for (let first = 0; first < slotMs.length; first += intervalsInWindow) {
    const [thread, end] = [slots.thread[first], first + intervalsInWindow];
    const found: [startMs: number, slice: number, weight: number][] = [];
    const leftMs = slotMs.slice(first, end);
    for (; slice < kinds.length && slices.slot[slice] < end; slice++) {
      if (sliceMs[slice] <= leastMs || kinds[slice] === SliceKind.absent) continue;
      found.push([slices.startMs[slice], slice, sliceMs[slice]]);
      leftMs[slices.slot[slice] - first] -= sliceMs[slice];
    }
    // Slices borrow within their window, so only what the window has left over lacks a stack.
    const scale = shareOf(
      sumColumn(leftMs),
      sumOf(leftMs, (each) => Math.max(0, each)),
    );
    leftMs.forEach((each, index) => {
      if (each > 0 && each * scale > leastMs) found.push([readingsMs[slots.interval[first + index]], -1, each * scale]);
    });
    for (const [startMs, source, weight] of found.sort((a, b) => a[0] - b[0])) {
      if (source < 0) rows.addStackless(thread, stacklessNodes[thread], startMs, weight);
      else rows.addPart(source, startMs, weight);
    }
  }
  return rows;
}
