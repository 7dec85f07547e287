import { pack } from '../serialized.ts';
import { eventTypes } from './event-types.ts';
import { frames } from './frames.ts';
import { Methods, Stack } from './stacks.ts';
import { noActivity, type TraceWriter } from './trace-writer.ts';

const tickNs = 1_000_000;
const samplerThread = 99;
const [inNativeCode, inManagedCode] = [pack(1), pack(2)];

/** A thread does a whole turn at once, so its clock is ahead of the pool's. It keeps the stacks of the ticks between. */
export class PoolThread {
  timeNs = 0;
  readonly stackAtTick = new Map<number, Stack>();

  constructor(readonly id: number) {}

  work(stack: Stack, durationNs: number): void {
    const first = Math.floor(this.timeNs / tickNs) + 1;
    this.timeNs += durationNs;
    for (let tick = first; tick * tickNs <= this.timeNs; tick++) this.stackAtTick.set(tick, stack);
  }
}

type Turn = (thread: PoolThread) => void;

/** Simulated threads, sampled every millisecond. */
export class ThreadPool {
  readonly noFrames: Stack;
  private readonly methods: Methods;
  private readonly threads: PoolThread[];
  private readonly turnsByTick = new Map<number, [timeNs: number, turn: Turn][]>();
  private tick = 0;

  constructor(
    readonly writer: TraceWriter,
    threadCount: number,
  ) {
    this.methods = new Methods(writer);
    this.noFrames = new Stack(this.methods);
    this.threads = Array.from({ length: threadCount }, (_, index) => new PoolThread(100 + index));
  }

  /** Not before the next tick. */
  schedule(timeNs: number, turn: Turn): void {
    const tick = Math.max(this.tick + 1, Math.floor(timeNs / tickNs));
    if (!this.turnsByTick.has(tick)) this.turnsByTick.set(tick, []);
    this.turnsByTick.get(tick)?.push([Math.max(timeNs, tick * tickNs), turn]);
  }

  /** Runs until nothing is left to do, and writes the rundown. */
  run(): void {
    while (this.turnsByTick.size > 0 || this.threads.some(({ stackAtTick }) => stackAtTick.size > 0)) {
      this.tick++;
      for (const thread of this.threads) this.sample(thread);
      for (const [timeNs, turn] of this.turnsByTick.get(this.tick)?.sort(([a], [b]) => a - b) ?? []) {
        const thread = this.threads.reduce((free, each) => (each.timeNs < free.timeNs ? each : free));
        thread.timeNs = Math.max(thread.timeNs, timeNs);
        turn(thread);
      }
      this.turnsByTick.delete(this.tick);
    }
    this.methods.writeRundown(samplerThread, (this.tick + 1) * tickNs);
  }

  private sample({ id, stackAtTick }: PoolThread): void {
    const working = stackAtTick.get(this.tick);
    stackAtTick.delete(this.tick);
    this.writer.add({
      type: eventTypes.sample,
      thread: id,
      writingThread: samplerThread,
      timeNs: this.tick * tickNs,
      stack: (working ?? this.noFrames.calling(frames.idle)).id,
      activity: noActivity,
      payload: working ? inManagedCode : inNativeCode,
    });
  }
}
