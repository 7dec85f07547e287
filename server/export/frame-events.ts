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
  function* closeDownTo(depth: number): Generator<FrameEvent> {
    while (open.length > depth) yield { opens: false, frame: open.pop() as number, at };
  }

  for (let row = 0; row < node.length; row++) {
    if (startMs && startMs[row] > at + largestSeamMs) {
      yield* closeDownTo(0);
      at = startMs[row];
    }
    if (!open.length || node[row] !== node[row - 1]) {
      const frames = stacks.framesOf(node[row]);
      let shared = 0;
      while (shared < open.length && open[shared] === frames[shared]) shared++;
      yield* closeDownTo(shared);
      for (const frame of frames.slice(shared)) {
        open.push(frame);
        yield { opens: true, frame, at };
      }
    }
    at += weight[row];
  }
  yield* closeDownTo(0);
}
