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
} as const;

const threading = 'System.Threading.';
const tasks = 'System.Threading.Tasks.';
const compilerServices = 'System.Runtime.CompilerServices.';

/** Roles, a common start, and the rest of each name. `*` is any text, and slow at the start of a name. Names are compared without generic arguments. */
export const frameRules: [roles: number, start: string, names: string][] = [
  [
    Role.wait | Role.takesLock,
    threading,
    'Monitor.Enter* Monitor.ReliableEnter* Monitor.TryEnter_Slowpath Lock.TryEnterSlow ReaderWriterLockSlim.WaitOnEvent ReaderWriterLock.Acquire* SemaphoreSlim.Wait SemaphoreSlim.WaitCore SemaphoreSlim.WaitUntilCountOrTimeout SpinLock.ContinueTryEnter*',
  ],
  [
    Role.takesLock,
    threading,
    'Monitor.TryEnter* Lock.Enter* Lock.TryEnter* ReaderWriterLockSlim.Enter* ReaderWriterLockSlim.TryEnter* SpinLock.Enter',
  ],
  [
    Role.wait,
    threading,
    'Thread.Sleep* Thread.UninterruptibleSleep0 Thread.Join* Monitor.Wait Monitor.ObjWait Condition.Wait ManualResetEventSlim.Wait CountdownEvent.Wait Barrier.SignalAndWait',
  ],
  [
    Role.wait,
    threading,
    'WaitHandle.Wait* WaitHandle.InternalWait* WaitHandle.SignalAndWait* WaitSubsystem.Wait* WaitSubsystem.Sleep SynchronizationContext.Wait* LowLevelLifoSemaphore.Wait* LowLevelSpinWaiter.* LowLevelMonitor.Wait* LowLevelLock.WaitAndAcquire',
  ],
  [Role.wait | Role.waitsForTask, tasks, 'Task.SpinThenBlockingWait Task.InternalWait* Task.WaitAllBlockingCore'],
  [
    Role.waitsForTask,
    tasks,
    'Task.Wait Task.WaitAll Task.WaitAllCore Task.WaitAny Task.WaitAnyCore Task.get_Result Task.GetResultCore ValueTask.get_Result',
  ],
  [Role.waitsForTask, compilerServices, '*TaskAwaiter.GetResult TaskAwaiter.HandleNonSuccess* TaskAwaiter.ValidateEnd'],
  [Role.resumesWork, tasks, 'Task.WrappedTryRunInline TaskScheduler.TryRunInline Task.Execute*'],
  [
    Role.wait,
    'System.',
    'GC.WaitForPendingFinalizers Diagnostics.Process.WaitForExit Diagnostics.Process.WaitForExitCore',
  ],
  [
    Role.wait,
    'System.Net.',
    'Sockets.Socket.Receive Sockets.Socket.ReceiveFrom Sockets.Socket.Send Sockets.Socket.Accept Sockets.Socket.Connect Sockets.Socket.Poll Sockets.Socket.Select NameResolutionPal.TryGetAddrInfo',
  ],
  [
    Role.wait,
    'Interop+Sys.',
    'Read ReadV PRead PReadV ReadStdin Write PWrite PWriteV FSync FLock Poll WaitForSocketEvents LowLevelMonitor_*Wait',
  ],
  [
    Role.wait,
    'Interop+Kernel32.',
    'ReadFile WriteFile FlushFileBuffers ReadConsole* WriteConsole* ConnectNamedPipe WaitFor* Sleep* GetQueuedCompletionStatus*',
  ],
  [
    Role.wait,
    '',
    'Microsoft.Win32.Win32Native.ReadFile Microsoft.Win32.Win32Native.WriteFile System.Windows.Forms.*.WaitMessage Interop+User32.WaitMessage Windows.Win32.PInvoke*.WaitMessage MS.Win32.*GetMessageW Interop+RunLoop.CFRunLoopRun',
  ],
  [
    Role.waitAtLeaf,
    'System.',
    'IO.RandomAccess.ReadAtOffset IO.RandomAccess.WriteAtOffset IO.FileStream.ReadNative IO.FileStream.ReadFileNative IO.FileStream.WriteNative IO.FileStream.WriteFileNative IO.Pipes.PipeStream.ReadCore IO.Pipes.PipeStream.ReadFileNative IO.StdInReader.ReadKey IO.StdInReader.ReadStdin ConsolePal.Read ConsolePal.ReadKey ConsolePal.Write ConsolePal+WindowsConsoleStream.*FileNative',
  ],
  [
    Role.waitAtLeaf,
    'System.',
    'Net.Sockets.SocketAsyncEngine.EventLoop IO.FileSystemWatcher+*.WatchForFileSystemEventsThreadStart IO.FileSystemWatcher+RunningInstance.TryReadEvent',
  ],
  [
    Role.waitAtLeaf,
    threading,
    'PortableThreadPool+WorkerThread.WorkerThreadStart PortableThreadPool+GateThread.GateThreadStart PortableThreadPool+IOCompletionPoller.Poll PortableThreadPool+WaitThread.WaitThreadStart TimerQueue.TimerThread',
  ],
  [Role.waitAtLeaf, '', 'Tizen.Applications.CoreBackend.*Backend.Run'],
  [Role.wait, '', '[off?CPU]'],
  [Role.finalizes, 'System.', 'GC.RunFinalizers *.Finalize'],
  [
    Role.opaque,
    '',
    '[no?managed?frame] [Native?code] [Native?or?optimized?code] [dotTrace?frame?*] dynamicClass.IL_STUB_PInvoke DomainBoundILStubClass.IL_STUB_PInvoke DomainNeutralILStubClass.IL_STUB_PInvoke',
  ],
  [Role.gcPoll | Role.opaque, threading, 'Thread.PollGC* Thread.<PollGC>*'],
  [
    Role.plumbing,
    threading,
    'ExecutionContext.Run* Thread.StartCallback Thread+StartHelper.* ThreadHelper.ThreadStart* _ThreadPoolWaitCallback.* ThreadPoolWorkQueue.Dispatch* QueueUserWorkItemCallback* PortableThreadPool+WorkerThread.WorkerThreadStart PortableThreadPool+WorkerThread.WorkerDoWork ThreadPoolTypedWorkItemQueue.*Execute TimerQueue.FireNextTimers TimerQueue.*Execute TimerQueueTimer.Fire TimerQueueTimer.CallCallback TimerQueueTimer.*Execute TimerQueueTimer+<>c.*',
  ],
  [
    Role.plumbing,
    tasks,
    'Task.Execute* Task.InnerInvoke Task+<>c.<.cctor>* Task.RunContinuations Task.RunOrQueueCompletionAction Task.Finish* Task.TrySetResult Task+DelayPromise* AwaitTaskContinuation.* SynchronizationContextAwaitTaskContinuation.* UnwrapPromise.* ThreadPoolTaskScheduler+<>c.* Sources.ManualResetValueTaskSourceCore.SignalCompletion Sources.ManualResetValueTaskSourceCore.SetResult',
  ],
  [
    Role.plumbing,
    compilerServices,
    'AsyncMethodBuilderCore* AsyncTaskMethodBuilder* AsyncValueTaskMethodBuilder* AsyncVoidMethodBuilder* PoolingAsyncValueTaskMethodBuilder* AsyncIteratorMethodBuilder* TaskAwaiter+<>c.* YieldAwaitable*',
  ],
  [
    Role.plumbing,
    'System.Diagnostics.Tracing.',
    'NativeRuntimeEventSource.*Contention* NativeRuntimeEventSource.*WaitHandleWait*',
  ],
  [Role.continues, tasks, 'Task.RunContinuations AwaitTaskContinuation.RunOrScheduleAction'],
  [
    Role.throws,
    'System.',
    'Runtime.EH.* Runtime.ExceptionServices.* ThrowHelper.* Runtime.CompilerServices.TaskAwaiter.* *Exception.Throw*',
  ],
];
