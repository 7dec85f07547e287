import type { Activity } from './activity.ts';
import { eventTypes } from './event-types.ts';
import { bodyOf, frames } from './frames.ts';
import type { Stack } from './stacks.ts';
import type { PoolThread, ThreadPool } from './thread-pool.ts';
import { noActivity, type EventType } from './trace-writer.ts';

/** Each number that it yields is a wait for a socket, in nanoseconds. */
export type Steps = Generator<number, void>;

/** An async method that has not returned. It gets a task when it, or what it calls, first waits. */
interface Level {
  body: string;
  stack: Stack;
  activity?: Activity;
  task: number;
  isAwaited: boolean;
}

const [completion, execution, asynchronous] = [0, 2, 2];
const eventNs = 1500;
const bodies = new Map<string, string>();
let taskCount = 0;

function integers(...values: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeInt32LE(value, 4 * index);
  return bytes;
}

/** One chain of async methods. It writes the task events that .NET 10 writes for them, in the same order. */
export class Flow {
  private readonly levels: Level[] = [];
  private threadActivity = noActivity;

  constructor(
    private readonly pool: ThreadPool,
    private thread: PoolThread,
  ) {}

  /** Runs the steps in a method that was waiting already, as a connection waits for its next request. */
  run(method: string, steps: Steps): void {
    this.levels.push({ body: bodyOf(method), stack: this.pool.noFrames, task: ++taskCount, isAwaited: true });
    this.takeTurn(steps);
  }

  /** Runs the steps inside async methods, each of which awaits the next. */
  *inside(methods: string[], steps: Steps): Steps {
    for (const method of methods) {
      if (!bodies.has(method)) bodies.set(method, bodyOf(method));
      const [body, { stack, activity }] = [bodies.get(method) as string, this.current];
      const called = stack.calling(method).calling(frames.start).calling(body);
      this.levels.push({ body, stack: called, activity, task: 0, isAwaited: false });
    }
    yield* steps;
    methods.forEach(() => this.leave());
  }

  /** Runs the steps between the two events of a new activity. */
  *within(
    activity: Activity,
    [startType, start]: [EventType, Buffer],
    steps: Steps,
    [stopType, stop]: [EventType, Buffer],
  ): Steps {
    const outer = this.current.activity;
    this.setActivity((this.current.activity = activity));
    this.write(startType, start, this.current.stack, activity.id, outer?.id);
    yield* steps;
    this.setActivity((this.current.activity = outer));
    this.write(stopType, stop, this.current.stack, activity.id);
  }

  work(called: string[], durationNs: number): void {
    this.thread.work(this.current.stack.calling(called), durationNs);
  }

  write(
    type: EventType,
    payload: Buffer,
    stack = this.current.stack,
    activity = this.threadActivity,
    relatedActivity?: Buffer,
  ): void {
    const writing = stack.calling(frames.writeEvent);
    this.thread.work(writing, eventNs);
    const { id: thread, timeNs } = this.thread;
    this.pool.writer.add({ type, thread, timeNs, stack: writing.id, activity, relatedActivity, payload });
  }

  private get current(): Level {
    return this.levels[this.levels.length - 1];
  }

  private takeTurn(steps: Steps): void {
    const resumed = this.pool.noFrames.calling(frames.afterSocket);
    this.goOn(resumed);
    const step = steps.next();
    if (step.done) return;
    this.suspend();
    this.pool.schedule(this.thread.timeNs + step.value, (thread) => {
      this.thread = thread;
      this.takeTurn(steps);
    });
  }

  private goOn(stack: Stack): void {
    this.write(eventTypes.workBegin, integers(this.current.task, execution), stack);
    this.setActivity(this.current.activity, stack);
    this.current.stack = stack.calling(this.current.body);
  }

  /** The socket's own wait is a ValueTask, which has no event. */
  private suspend(): void {
    for (let index = this.levels.length - 1; !this.levels[index].isAwaited; index--) {
      const [caller, callee] = [this.levels[index - 1], this.levels[index]];
      const payload = integers(1, 0, (callee.task ||= ++taskCount), asynchronous, (caller.task ||= ++taskCount));
      this.setActivity(caller.activity, caller.stack);
      this.write(eventTypes.waitBegin, payload, caller.stack.calling(frames.wait));
      callee.isAwaited = true;
    }
    this.setActivity(undefined, this.pool.noFrames.calling(frames.afterSocket));
  }

  /** A caller that awaited goes on inside the call that completes the task. */
  private leave(): void {
    const { task, stack, isAwaited } = this.levels.pop() as Level;
    if (!isAwaited) return;
    const completing = stack.calling(frames.complete);
    this.write(eventTypes.workBegin, integers(task, completion), completing);
    this.write(eventTypes.waitEnd, integers(1, 0, task), completing.calling(frames.endWait));
    this.goOn(completing.calling(frames.endWait).calling(frames.goOn));
  }

  private setActivity(activity: Activity | undefined, stack = this.current.stack): void {
    const id = activity?.id ?? noActivity;
    if (id !== this.threadActivity) this.write(eventTypes.setActivity, id, stack);
    this.threadActivity = id;
  }
}
