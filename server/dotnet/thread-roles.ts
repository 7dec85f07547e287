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
  [/SystemEvents\.WindowThreadProc$/, 'System events'],
  [/ConsoleLoggerProcessor\.ProcessLogQueue$/, 'Console logger'],
  [/Kestrel\..*\.Heartbeat\.TimerLoop$/, 'Kestrel heartbeat'],
  [/FileSystemWatcher[+.].*\.(ProcessEvents|WatchForFileSystemEventsThreadStart)$/, 'File watcher'],
  [/QuartzSchedulerThread(\.Run|[+.]<Run>d__\d+\.MoveNext)$/, 'Quartz scheduler'],
  [/^Hangfire\.Processing\.\w+\.DispatchLoop$/, 'Hangfire'],
  [/CounterGroup\.PollForValues$/, 'Event counters'],
];

export const threadRoleOf = (frameName: string): string | undefined =>
  roleFrames.find(([frame]) => frame.test(frameName))?.[1];

export type SystemThreadKind = 'gc' | 'jit' | 'profiler' | 'runtime';

/**
 * The runtime's threads that run no code of the program, so not the finalizer, the pool or the timer. The names are in
 * coreclr and libSystem.Native of .NET 8 and 10; `.NET Background` is .NET 5's. Linux keeps 15 bytes of a name.
 */
const systemThreads: [RegExp, SystemThreadKind][] = [
  [/^\.NET (Server GC|BGC|Background( GC)?$)/, 'gc'],
  [/^\.NET Tiered Com/, 'jit'],
  [/^\.NET (EventPipe|Counter Po)/, 'profiler'],
  [/^\.NET (Debugger|DebugPipe|SynchManag|SigHandler|Stack over)/, 'runtime'],
];

/** What a thread does, by the name that the system has for it. */
export const systemThreadKind = (systemName: string): SystemThreadKind | undefined =>
  systemThreads.find(([start]) => start.test(systemName))?.[1];
