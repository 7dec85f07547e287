export const poolWorker = 'Pool worker';

/** The frames by which the runtime's own threads are known. */
const roleFrames: [RegExp, string][] = [
  [/WorkerThreadStart$|ThreadPoolWorkQueue\.Dispatch$|PerformWaitCallback$/, poolWorker],
  [/GateThreadStart$/, 'Pool gate'],
  [/WaitThreadStart$/, 'Pool waits'],
  [/IOCompletionPoller\.Poll$|PerformIOCompletionCallback$/, 'I/O completion'],
  [/TimerQueue\.TimerThread$/, 'Timer'],
  [/GC\.RunFinalizers$|\.Finalize$/, 'Finalizer'],
  [/SocketAsyncEngine\.EventLoop$/, 'Socket events'],
  [/CounterGroup\.PollForValues$/, 'Event counters'],
];

export const threadRoleOf = (frameName: string): string | undefined =>
  roleFrames.find(([frame]) => frame.test(frameName))?.[1];

export type SystemThreadKind = 'gc' | 'jit' | 'profiler' | 'runtime';

/** The runtime's threads that run no code of the program. Each start fits in the 15 bytes that Linux keeps of a name. */
const systemThreads: [RegExp, SystemThreadKind][] = [
  [/^\.NET (Server GC|BGC|Background)/, 'gc'],
  [/^\.NET Tiered ?Com/, 'jit'],
  [/^\.NET EventPipe/, 'profiler'],
  [/^\.NET (Debugger|DebugPipe|SynchManag|Sync|SigHandler|Signal Han)/, 'runtime'],
];

/** What a thread does, by the name that the system has for it. */
export const systemThreadKind = (systemName: string): SystemThreadKind | undefined =>
  systemThreads.find(([start]) => start.test(systemName))?.[1];
