import type { LockWait, StackSource, WaitState } from '../contract/schemas/stacks.ts';

/** What every thread and async method was doing at one moment. A node is the innermost frame of a stack in the dataset's tree. */
export interface ThreadStacks {
  source: StackSource;
  threads: { id: number; name: string; state: WaitState; node: number; waitsFor?: LockWait }[];
  /** The ids of threads, of which each waits for the next. */
  deadlocks: number[][];
  awaiting: { count: number; node: number; awaits: string }[];
}
