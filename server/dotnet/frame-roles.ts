/** What a frame means, one bit each. */
export const Role = {
  /** The thread waits in this frame and in the framework code below it. */
  wait: 1,
  /** The thread waits only when nothing named is below: the wait was inlined here, but the frame also calls real work. */
  waitAtLeaf: 2,
  /** Work that a wait has taken on, such as a task run in line. */
  resumesWork: 4,
  takesLock: 8,
  waitsForTask: 16,
  gcPoll: 32,
  plumbing: 64,
  throws: 128,
  /** Says nothing of what the thread does. */
  opaque: 256,
  /** The finalizer thread has no frames while it sleeps, so its sleep is booked to the last framework finalizer that it ran. */
  finalizes: 512,
  /** Runs the code that awaited a task, on the thread that completed it. */
  continues: 1024,
  /** A wait in it is the program at rest, even under the user's code: a host's `Run`, a message loop, console input. */
  idles: 1 << 11,
  /** Runs a request, work item, timer or handler. A wait in it holds up work, even if the user's frame was inlined. */
  runsWork: 1 << 12,
  /** A wait in it may be a consumer that has nothing to do: a queue's `Take`, a broker's poll, an `Accept`. */
  waitsForWork: 1 << 13,
  /** A wait in it is synchronous I/O of one of these kinds. The frames need not wait themselves. */
  database: 1 << 14,
  http: 1 << 15,
  network: 1 << 16,
  file: 1 << 17,
  /** The thread sleeps for a time that the program chose. */
  sleeps: 1 << 18,
  /** Builds a regular expression, which is meant to be done once. */
  buildsRegex: 1 << 19,
  /** Generates or compiles other code or serializer metadata, which is meant to be done once. */
  buildsCode: 1 << 20,
  /** A call into a logging library, or a write to the console. */
  logs: 1 << 21,
  /** The profiler's own work in the program: polling counters, enabling providers, writing events. */
  profiles: 1 << 22,
  /** Spins before or in place of blocking. */
  spins: 1 << 23,
  /** Native code that only computes. */
  computes: 1 << 24,
  /** Writes, connects or waits for the answer to its own question, which no consumer does while it waits for work. */
  asks: 1 << 25,
  /** Takes the next step of an async method, or runs a task. The code below it was asked for on another stack. */
  takesStep: 1 << 26,
  /** A server's loop over requests, which no caller awaits. */
  servesRequests: 1 << 27,
  /** A helper that polls for a suspension or leaves managed code, and so collects the runtime's samples of earlier code. */
  collectsSamples: 1 << 28,
  /** Starts another program, or waits for its end. */
  runsChild: 1 << 29,
} as const;

export const ioRoles = Role.database | Role.http | Role.network | Role.file;

/**
 * Roles, a common start, and the rest of each name, parted by white space. `*` is any text and `?` a space. Names are
 * compared without generic arguments, and a nested type may follow a `+`, a `/` or a dot. The tables are in rules/.
 */
export type FrameRule = [roles: number, start: string, names: string];
