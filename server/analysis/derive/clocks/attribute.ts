import { shareOf } from '../../../contract/format.ts';
import { sumColumn } from '../../support/sums.ts';
import { intervalsInWindow, NoSlot, type Slices } from './slices.ts';

// A clock says how much a thread ran in an interval, and the samples say where it was. This decides which of those
// places had the processor.

/** What a slice's sample says before any clock is asked. */
export const SliceKind = { managed: 0, native: 1, knownWait: 2, absent: 3 } as const;

/** By kind, the share of its time that a stack is first assumed to run. */
const assumedRates = [1, 0.5, 0.002, 0.05];
const leastRate = 1e-5;
/** Bounds the rounds of estimation, so that their cost stays within a few passes over a huge trace. */
const mostSliceVisits = 2e7;

/** Gives managed slices their window's processor time first. Returns what is left for each slot. */
function giveToManaged({ slot, weight, slots }: Slices, kinds: Uint8Array, cpuMs: Float64Array): Float64Array {
  const managedMs = new Float64Array(slots.cpuMs.length);
  const [nativeMs, waitingMs] = [0, 1].map(() => new Float64Array(slots.cpuMs.length / intervalsInWindow));
  for (let slice = 0; slice < slot.length; slice++) {
    if (slot[slice] < 0) continue;
    if (kinds[slice] === SliceKind.managed) managedMs[slot[slice]] += weight[slice];
    else
      (kinds[slice] === SliceKind.native ? nativeMs : waitingMs)[Math.floor(slot[slice] / intervalsInWindow)] +=
        weight[slice];
  }

  const leftMs = new Float64Array(managedMs.length);
  const rates = new Float64Array(managedMs.length / intervalsInWindow);
  for (let window = 0; window < rates.length; window++) {
    const [from, to] = [window * intervalsInWindow, (window + 1) * intervalsInWindow];
    const [windowCpuMs, windowManagedMs] = [
      sumColumn(slots.cpuMs.slice(from, to)),
      sumColumn(managedMs.subarray(from, to)),
    ];
    // A thread that lacks a core lacks it in managed code too, which must then leave native code its share. One that
    // mostly waits lacks the core on waking instead.
    const readyMs = windowCpuMs + sumColumn(slots.runQueueMs.slice(from, to));
    const onCore = waitingMs[window] > windowManagedMs + nativeMs[window] ? 1 : shareOf(windowCpuMs, readyMs);
    const mostRate = Math.max(onCore, shareOf(windowCpuMs - onCore * nativeMs[window], windowManagedMs));
    const rate = (rates[window] = Math.min(1, mostRate, shareOf(windowCpuMs, windowManagedMs)));
    for (let each = from; each < to; each++) leftMs[each] = Math.max(0, slots.cpuMs[each] - rate * managedMs[each]);
    const scale = shareOf(Math.max(0, windowCpuMs - rate * windowManagedMs), sumColumn(leftMs.subarray(from, to)));
    for (let each = from; each < to; each++) leftMs[each] *= scale;
  }
  for (let slice = 0; slice < slot.length; slice++) {
    if (slot[slice] >= 0 && kinds[slice] === SliceKind.managed)
      cpuMs[slice] = weight[slice] * rates[Math.floor(slot[slice] / intervalsInWindow)];
  }
  return leftMs;
}

/**
 * Shares what is left among the other slices. A stack that works is on the thread in the busy intervals, and one that
 * waits in the quiet ones, so each stack's rate is estimated from all intervals in which it occurs (expectation
 * maximisation).
 */
function giveToOthers(
  slices: Slices,
  kinds: Uint8Array,
  nodes: Int32Array,
  leftMs: Float64Array,
  cpuMs: Float64Array,
): void {
  const { row, slot, weight } = slices;
  const others = [...slot.keys()].filter(
    (slice) => slot[slice] !== NoSlot.unmeasured && kinds[slice] !== SliceKind.managed,
  );
  const numbers = new Map<number, number>();
  const stackOf = Int32Array.from(others, (slice) => {
    const key = nodes[row[slice]] * assumedRates.length + kinds[slice];
    return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  });
  const rates = Float64Array.from(numbers.keys(), (key) => assumedRates[key % assumedRates.length]);
  const stackMs = new Float64Array(rates.length);
  others.forEach((slice, index) => (stackMs[stackOf[index]] += weight[slice]));

  const [claims, spareMs] = [new Float64Array(leftMs.length), new Float64Array(leftMs.length)];
  const share = (): void => {
    spareMs.set(leftMs);
    for (const slice of others) cpuMs[slice] = 0;
    // No slice can run for longer than it lasts, so what a full one cannot take is offered again.
    for (let pass = 0; pass < 3; pass++) {
      claims.fill(0);
      others.forEach((slice, index) => {
        if (slot[slice] >= 0 && cpuMs[slice] < weight[slice])
          claims[slot[slice]] += rates[stackOf[index]] * weight[slice];
      });
      for (let each = 0; each < claims.length; each++) claims[each] = shareOf(spareMs[each], claims[each]);
      others.forEach((slice, index) => {
        if (slot[slice] < 0) return;
        const total = Math.min(
          weight[slice],
          cpuMs[slice] + claims[slot[slice]] * rates[stackOf[index]] * weight[slice],
        );
        spareMs[slot[slice]] -= total - cpuMs[slice];
        cpuMs[slice] = total;
      });
    }
  };
  share();
  for (let round = Math.min(24, Math.floor(mostSliceVisits / (7 * others.length))); round > 0; round--) {
    rates.fill(0);
    others.forEach((slice, index) => (rates[stackOf[index]] += cpuMs[slice]));
    for (let stack = 0; stack < rates.length; stack++)
      rates[stack] = Math.max(leastRate, shareOf(rates[stack], stackMs[stack]));
    share();
  }
}

/** The processor time of each slice. `nodes` has the stack of each row. */
export function attributeCpu(slices: Slices, kinds: Uint8Array, nodes: Int32Array): Float64Array {
  const cpuMs = new Float64Array(slices.row.length);
  giveToOthers(slices, kinds, nodes, giveToManaged(slices, kinds, cpuMs), cpuMs);
  return cpuMs;
}

/** A thread waits for a core where it has work to do, so that time follows its processor time. */
export function attributeRunQueue({ slot, weight, slots }: Slices, cpuMs: Float64Array): Float64Array {
  const slotCpuMs = new Float64Array(slots.cpuMs.length);
  for (let slice = 0; slice < slot.length; slice++) if (slot[slice] >= 0) slotCpuMs[slot[slice]] += cpuMs[slice];
  return cpuMs.map((own, slice) =>
    slot[slice] < 0
      ? 0
      : Math.min(weight[slice] - own, slots.runQueueMs[slot[slice]] * shareOf(own, slotCpuMs[slot[slice]])),
  );
}
