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
