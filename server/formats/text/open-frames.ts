import { withRoomFor } from '../../model/builders.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import type { RawStacks } from './parsed-file.ts';

/** Steps back this small, relative to the time, are rounding and not damage. */
const rounding = 1e-15;

/** Turns open and close events, given in time order, into rows, and repairs those that do not nest. */
export class OpenFrames {
  repairs = 0;
  /** The time of the last event. */
  now = -Infinity;
  private track = 0;
  private node = 0;
  private depth = 0;
  /** How often each frame is on the stack, so that a stray close costs no search. */
  private timesOpen = new Int32Array(256);
  /** Frames that were closed along with a caller just now, and whose own close may follow. */
  private readonly closedEarly = new Map<number, number>();

  constructor(private readonly stacks: RawStacks) {}

  /** Whether no frame is open, so that another track may begin. */
  get isEmpty(): boolean {
    return this.node === 0;
  }

  beginTrack(track: number, now = -Infinity): void {
    this.closedEarly.clear();
    this.track = track;
    this.now = now;
  }

  open(frame: number, at: number): void {
    if (at !== this.now) this.advance(at);
    checkLimit(++this.depth, limits.depth);
    if (frame >= this.timesOpen.length) this.timesOpen = withRoomFor(this.timesOpen, frame);
    this.timesOpen[frame]++;
    this.node = this.stacks.child(this.node, frame);
  }

  close(frame: number, at: number): void {
    if (at !== this.now) this.advance(at);
    if (this.node !== 0 && this.closedEarly.size === 0 && this.stacks.tree.functionOf(this.node) === frame) this.pop();
    else this.closeOutOfOrder(frame);
  }

  /** Frames that are still open last until `at`, and count as repairs unless the file was truncated. */
  closeAll(at: number, isTruncated: boolean): void {
    if (!isTruncated) this.repairs += this.depth;
    if (at > this.now) this.advance(at);
    while (this.node !== 0) this.pop();
  }

  private closeOutOfOrder(frame: number): void {
    const awaited = this.closedEarly.get(frame) ?? 0;
    if (awaited > 0) return void this.closedEarly.set(frame, awaited - 1);
    if (!this.timesOpen[frame]) return void this.repairs++;
    for (let inner = this.pop(); inner !== frame; inner = this.pop()) {
      this.closedEarly.set(inner, (this.closedEarly.get(inner) ?? 0) + 1);
      this.repairs++;
    }
  }

  private pop(): number {
    const frame = this.stacks.tree.functionOf(this.node);
    this.timesOpen[frame]--;
    this.depth--;
    this.node = this.stacks.tree.parentOf(this.node);
    return frame;
  }

  private advance(at: number): void {
    if (at < this.now) {
      if (this.now - at > Math.abs(at) * rounding) this.repairs++;
      return;
    }
    if (this.node !== 0) this.stacks.rows.add(this.track, this.node, this.now, at - this.now);
    if (this.closedEarly.size > 0) this.closedEarly.clear();
    this.now = at;
  }
}
