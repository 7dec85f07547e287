import { withRoomFor } from '../../model/builders.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import type { RawStacks } from '../text/parsed-file.ts';
import { noName } from './event.ts';

export const Kind = { begin: 0, end: 1, complete: 2, sample: 3 } as const;

/** Events that may come in any order, and so must be held until the file ends. Times are in microseconds. */
export class HeldEvents {
  size = 0;
  kind = new Uint8Array(256);
  track = new Int32Array(256);
  /** The name, or a sample's stack frame. */
  name = new Int32Array(256);
  start = new Float64Array(256);
  end = new Float64Array(256);

  add(kind: number, track: number, name: number, start: number, end = start): void {
    const event = this.size++;
    checkLimit(this.size, limits.rows);
    (this.kind = withRoomFor(this.kind, event))[event] = kind;
    (this.track = withRoomFor(this.track, event))[event] = track;
    (this.name = withRoomFor(this.name, event))[event] = name;
    (this.start = withRoomFor(this.start, event))[event] = start;
    (this.end = withRoomFor(this.end, event))[event] = end;
  }

  /** The events of each track, by time and then in the file's order. */
  *byTrack(stillWorking: () => void): Iterable<Uint32Array> {
    const { track, start, size } = this;
    let comparisons = 0;
    const order = new Uint32Array(size).map((_, event) => event);
    order.sort((a, b) => {
      if (++comparisons % 1_000_000 === 0) stillWorking();
      return track[a] - track[b] || start[a] - start[b] || a - b;
    });
    for (let first = 0, next = 0; first < size; first = next) {
      while (next < size && track[order[next]] === track[order[first]]) next++;
      stillWorking();
      yield order.subarray(first, next);
    }
  }
}

class Tally extends Map<number, number> {
  add(name: number): void {
    this.set(name, (this.get(name) ?? 0) + 1);
  }

  take(name: number): boolean {
    const count = this.get(name) ?? 0;
    if (count > 1) this.set(name, count - 1);
    else this.delete(name);
    return count > 0;
  }
}

/** Gives each B event of a track its end, and returns the number of repairs. */
export function pairEvents(events: HeldEvents, order: Uint32Array, isTruncated: boolean): number {
  const { kind, name, start, end } = events;
  const open: number[] = [];
  const openNames = new Tally();
  const waitingEnds = new Tally();
  let repairs = 0;
  let surplus = 0;
  let lastTime = -Infinity;
  for (const event of order) {
    surplus += Number(kind[event] === Kind.begin) - Number(kind[event] === Kind.end);
    lastTime = Math.max(lastTime, end[event]);
  }
  const top = (): number => open[open.length - 1];
  const push = (event: number): void => {
    checkLimit(open.push(event), limits.depth);
    openNames.add(name[event]);
  };
  const pop = (at: number): number => {
    const event = open.pop() as number;
    openNames.take(name[event]);
    end[event] = at;
    return event;
  };
  // The events of one instant have no order, so ends that did not fit are tried again once all are known.
  const settle = (now: number): void => {
    const begunNow: number[] = [];
    while (open.length > 0 && start[top()] === now) begunNow.push(pop(now));
    while (open.length > 0 && waitingEnds.take(name[top()])) pop(now);
    const lasting = begunNow.filter((event) => !waitingEnds.take(name[event]));
    for (const ended of waitingEnds.keys()) {
      while (waitingEnds.take(ended)) {
        repairs++;
        if (openNames.has(ended))
          for (let inner = pop(now); name[inner] !== ended; inner = pop(now)) waitingEnds.take(name[inner]);
        // With as many ends as begins, it is misnamed and not stray.
        else if (surplus === 0 && open.length > 0) pop(now);
      }
    }
    lasting.reverse().forEach(push);
  };

  order.forEach((event, index) => {
    const now = start[event];
    if (kind[event] === Kind.begin) push(event);
    else if (kind[event] === Kind.end) {
      if (open.length > 0 && (name[event] === noName || name[event] === name[top()])) pop(now);
      else waitingEnds.add(name[event]);
    }
    if (waitingEnds.size > 0 && start[order[index + 1]] !== now) settle(now);
  });
  if (!isTruncated) repairs += open.length;
  while (open.length > 0) pop(lastTime);
  return repairs;
}

/** Nests a track's spans by their times into rows, one call each, and returns the number of repairs. */
export function nestSpans(
  events: HeldEvents,
  order: Uint32Array,
  stacks: RawStacks,
  frameOf: (name: number) => number,
): number {
  const { kind, name, start, end } = events;
  const track = events.track[order[0]];
  const spans = order.filter((event) => kind[event] !== Kind.end);
  spans.sort((a, b) => start[a] - start[b] || end[b] - end[a] || a - b);
  const ends: number[] = [];
  let node = 0;
  let now = -Infinity;
  let repairs = 0;
  const advance = (to: number): void => {
    if (node !== 0 && to > now) stacks.rows.add(track, node, now, to - now);
    now = Math.max(now, to);
  };
  const closeUntil = (time: number): void => {
    while (ends.length > 0 && ends[ends.length - 1] <= time) {
      advance(ends.pop() as number);
      node = stacks.tree.parentOf(node);
    }
  };
  for (const span of spans) {
    // Writers round `ts` and `dur` apart, to nanoseconds, and adding them rounds again.
    const roundingUs = 0.0015 + Math.abs(start[span]) * Number.EPSILON * 2;
    closeUntil(start[span] + roundingUs);
    advance(start[span]);
    const callerEnd = ends.at(-1) ?? Infinity;
    if (end[span] > callerEnd + roundingUs) repairs++;
    checkLimit(ends.push(Math.min(end[span], callerEnd)), limits.depth);
    node = stacks.child(node, frameOf(name[span]));
    stacks.rows.add(track, node, now, 0, 1);
  }
  closeUntil(Infinity);
  return repairs;
}
