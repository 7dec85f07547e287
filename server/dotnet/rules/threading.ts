import { Role, type FrameRule } from '../frame-roles.ts';

const threading = 'System.Threading.';
const tasks = 'System.Threading.Tasks.';

/**
 * Locks, sleeps, signals, tasks and the thread pool. Checked against the assemblies of .NET 10 for Linux and .NET 8 for
 * Windows. Names that those lack are .NET Framework's, Mono's or NativeAOT's, and are not checked.
 */
export const threadingRules: FrameRule[] = [
  [
    Role.wait | Role.takesLock,
    threading,
    `Monitor.Enter* Monitor.ReliableEnter* Monitor.TryEnter_Slowpath Monitor.try_enter_with_atomic_var Lock.TryEnterSlow
     ReaderWriterLockSlim.WaitOnEvent ReaderWriterLock.Acquire* SemaphoreSlim.Wait SemaphoreSlim.WaitCore
     SemaphoreSlim.WaitUntilCountOrTimeout SpinLock.ContinueTryEnter*`,
  ],
  [
    Role.takesLock,
    threading,
    `Monitor.TryEnter* Lock.Enter* Lock.TryEnter* ReaderWriterLockSlim.Enter* ReaderWriterLockSlim.TryEnter*
     SpinLock.Enter`,
  ],
  [Role.wait | Role.sleeps, threading, 'Thread.Sleep* WaitSubsystem.Sleep'],
  [
    Role.wait,
    threading,
    `Thread.UninterruptibleSleep0 Thread.Join* Monitor.Wait Monitor.ObjWait Monitor.Monitor_wait Condition.Wait
     ManualResetEventSlim.Wait CountdownEvent.Wait Barrier.SignalAndWait WaitHandle.Wait* WaitHandle.InternalWait*
     WaitHandle.SignalAndWait* WaitSubsystem.Wait* WaitSubsystem+ThreadWaitInfo.Wait SynchronizationContext.Wait*
     LowLevelLifoSemaphore.Wait* LowLevelSpinWaiter.* LowLevelMonitor.Wait*
     LowLevelLock.WaitAndAcquire`,
  ],
  [
    Role.spins,
    threading,
    `Thread.SpinWait* Thread.LongSpinWait* Thread.Yield* Thread.UninterruptibleSleep0 SpinWait.Spin*
     LowLevelSpinWaiter.* SpinLock.ContinueTryEnter* Tasks.Task.SpinWait ReaderWriterLockSlim.SpinWait
     ReaderWriterLockSlim+SpinLock.EnterSpin`,
  ],
  [
    Role.wait,
    'System.',
    'GC.WaitForPendingFinalizers Diagnostics.Process.WaitForExit Diagnostics.Process.WaitForExitCore',
  ],
  [Role.wait, 'Interop+Sys.', 'LowLevelMonitor_*Wait'],
  [Role.wait, 'Interop+Kernel32.', 'WaitFor* Sleep* SignalObjectAndWait GetQueuedCompletionStatus*'],
  [Role.wait, '', '[off?CPU]'],

  [Role.wait | Role.waitsForTask, tasks, 'Task.SpinThenBlockingWait Task.InternalWait* Task.WaitAllBlockingCore'],
  [
    Role.waitsForTask,
    tasks,
    `Task.Wait Task.WaitAll Task.WaitAllCore Task.WaitAny Task.WaitAnyCore Task.get_Result Task.GetResultCore
     ValueTask.get_Result`,
  ],
  [
    Role.waitsForTask,
    'System.Runtime.CompilerServices.',
    '*TaskAwaiter.GetResult TaskAwaiter.HandleNonSuccess* TaskAwaiter.ValidateEnd',
  ],
  [Role.resumesWork, tasks, 'Task.WrappedTryRunInline TaskScheduler.TryRunInline Task.Execute*'],
  [Role.continues, tasks, 'Task.RunContinuations AwaitTaskContinuation.RunOrScheduleAction'],
  // In a warm program, the state machine's box is inlined into whatever runs the continuation.
  [Role.takesStep, tasks, 'Task.ExecuteWithThreadLocal Task.RunContinuations AwaitTaskContinuation.*'],
  [
    Role.takesStep,
    'System.Runtime.CompilerServices.',
    '*MethodBuilder+*StateMachineBox.MoveNext *MethodBuilder+*StateMachineBox.ExecuteFromThreadPool',
  ],

  // Not Task.Execute, which also starts the endless loops of libraries on threads of their own.
  [
    Role.runsWork,
    threading,
    `ThreadPoolWorkQueue.Dispatch* _ThreadPoolWaitCallback.PerformWaitCallback QueueUserWorkItemCallback*
     TimerQueueTimer.Fire TimerQueueTimer.CallCallback* _ThreadPoolWaitOrTimerCallback.PerformWaitOrTimerCallback
     _IOCompletionCallback.PerformIOCompletionCallback`,
  ],
  [
    Role.waitAtLeaf,
    threading,
    `PortableThreadPool+WorkerThread.WorkerThreadStart PortableThreadPool+GateThread.GateThreadStart
     PortableThreadPool+IOCompletionPoller.Poll PortableThreadPool+WaitThread.WaitThreadStart TimerQueue.TimerThread`,
  ],
  [
    Role.waitsForWork,
    'System.Collections.Concurrent.BlockingCollection',
    '.Take* .TryTake* .GetConsumingEnumerable +<GetConsumingEnumerable>*',
  ],
  // It is a lock in one program, and the signal that there is work in the next.
  [Role.waitsForWork, threading, 'SemaphoreSlim.Wait SemaphoreSlim.WaitCore SemaphoreSlim.WaitUntilCountOrTimeout'],
  [Role.finalizes, 'System.', 'GC.RunFinalizers *.Finalize'],
];
