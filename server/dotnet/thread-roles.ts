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
