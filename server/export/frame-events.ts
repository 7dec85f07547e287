import type { ShownStacks, ThreadStacks } from './shown-stacks.ts';

export interface FrameEvent {
  opens: boolean;
  frame: number;
  /** In the unit of the weights. */
  at: number;
}

/** A nanosecond: what is left between two adjoining samples by rounding. */
const largestSeamMs = 1e-6;

/** A thread's frames as they open and close. Stacks without times follow one another from 0. */
export function* frameEvents(stacks: ShownStacks, { node, weight, startMs }: ThreadStacks): Generator<FrameEvent> {
  const open: number[] = [];
  let at = startMs?.[0] ?? 0;
  const isOpen = new Set<number>();
  /** Closes the nodes below this one; with -1, all. */
  function* closeDownTo(kept: number): Generator<FrameEvent> {
    while (open.length && open[open.length - 1] !== kept) {
      const closed = open.pop() as number;
      isOpen.delete(closed);
      yield { opens: false, frame: stacks.frameOf(closed), at };
    }
  }

  for (let row = 0; row < node.length; row++) {
    if (startMs && startMs[row] > at + largestSeamMs) {
      yield* closeDownTo(-1);
      at = startMs[row];
    }
    // Only the frames that differ are visited, so that deep recursion costs no more than its events.
    const opening: number[] = [];
    let shared = node[row];
    for (; shared >= 0 && !isOpen.has(shared); shared = stacks.callerOf(shared)) opening.push(shared);
    yield* closeDownTo(shared);
    for (const each of opening.reverse()) {
      open.push(each);
      isOpen.add(each);
      yield { opens: true, frame: stacks.frameOf(each), at };
    }
    at += weight[row];
  }
  yield* closeDownTo(-1);
}
