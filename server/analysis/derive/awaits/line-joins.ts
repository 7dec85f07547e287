import type { LineFrames, LineJoins } from '../../../model/lines.ts';

/** Numbers the ways in which a step's lines go on in the methods that awaited it. Without line frames, all are 0. */
export class LineJoinBuilder {
  readonly joins: LineJoins = { first: [0], lineFrame: [0], outer: [0] };
  private readonly numbers = new Map<string, number>();

  constructor(private readonly frames?: LineFrames) {}

  /** `resumedFn` is the awaiting method if the step is that method going on. Its frame then no longer stands at the await. */
  add(first: number, awaitingFrame = 0, outer = 0, resumedFn = 0): number {
    const { frames, joins, numbers } = this;
    if (!frames) return 0;
    const lineFrame =
      awaitingFrame && frames.fn[awaitingFrame] === resumedFn ? frames.parent[awaitingFrame] : awaitingFrame;
    const key = `${first} ${lineFrame} ${outer}`;
    if (!numbers.has(key)) {
      numbers.set(key, joins.first.push(first) - 1);
      joins.lineFrame.push(lineFrame);
      joins.outer.push(outer);
    }
    return numbers.get(key) as number;
  }
}
