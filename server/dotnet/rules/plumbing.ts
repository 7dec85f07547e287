import { Role, type FrameRule } from '../frame-roles.ts';

const threading = 'System.Threading.';

/** Frames that only pass control on, or that say nothing. */
export const plumbingRules: FrameRule[] = [
  [Role.opaque, '', '[no?managed?frame] [Native?code] [Native?or?optimized?code] [dotTrace?frame?*]'],
  [
    Role.opaque,
    '',
    'dynamicClass.IL_STUB_PInvoke DomainBoundILStubClass.IL_STUB_PInvoke DomainNeutralILStubClass.IL_STUB_PInvoke',
  ],
  [Role.gcPoll | Role.opaque, threading, 'Thread.PollGC* Thread.<PollGC>*'],
  // Copying and clearing end in a GC poll, or leave managed code above a small size. The names are of .NET 8 and 10.
  [
    Role.collectsSamples,
    'System.',
    `Buffer.BulkMoveWithWriteBarrier* Buffer._BulkMoveWithWriteBarrier Buffer.Memmove* Buffer._Memmove Buffer.__Memmove
     Buffer.ZeroMemory* Buffer._ZeroMemory Buffer.__ZeroMemory SpanHelpers.Memmove SpanHelpers.ClearWithoutReferences
     Array.Copy Array.CopyImpl Array.Clear GC.<AllocateUninitializedArray>* String.StrCns`,
  ],
  [
    Role.plumbing,
    threading,
    `ExecutionContext.Run* Thread.StartCallback Thread+StartHelper.* ThreadHelper.ThreadStart* _ThreadPoolWaitCallback.*
     ThreadPoolWorkQueue.Dispatch* QueueUserWorkItemCallback* PortableThreadPool+WorkerThread.WorkerThreadStart
     PortableThreadPool+WorkerThread.WorkerDoWork ThreadPoolTypedWorkItemQueue.*Execute TimerQueue.FireNextTimers
     TimerQueue.*Execute TimerQueueTimer.Fire TimerQueueTimer.CallCallback TimerQueueTimer.*Execute
     TimerQueueTimer+<>c.*`,
  ],
  [
    Role.plumbing,
    'System.Threading.Tasks.',
    `Task.Execute* Task.InnerInvoke Task+<>c.<.cctor>* Task.RunContinuations Task.RunOrQueueCompletionAction Task.Finish*
     Task.TrySetResult Task+DelayPromise* AwaitTaskContinuation.* SynchronizationContextAwaitTaskContinuation.*
     UnwrapPromise.* ThreadPoolTaskScheduler+<>c.* Sources.ManualResetValueTaskSourceCore.SignalCompletion
     Sources.ManualResetValueTaskSourceCore.SetResult`,
  ],
  [
    Role.plumbing,
    'System.Runtime.CompilerServices.',
    `AsyncMethodBuilderCore* AsyncTaskMethodBuilder* AsyncValueTaskMethodBuilder* AsyncVoidMethodBuilder*
     PoolingAsyncValueTaskMethodBuilder* AsyncIteratorMethodBuilder* TaskAwaiter+<>c.* YieldAwaitable*`,
  ],
  [
    Role.plumbing,
    'System.Diagnostics.Tracing.',
    'NativeRuntimeEventSource.*Contention* NativeRuntimeEventSource.*WaitHandleWait*',
  ],
  [
    Role.throws,
    'System.',
    'Runtime.EH.* Runtime.ExceptionServices.* ThrowHelper.* Runtime.CompilerServices.TaskAwaiter.* *Exception.Throw*',
  ],

  // Tail calls that the JIT cannot turn into jumps. The stubs are named in dotnet/runtime's ilstubcache.cpp.
  [
    Role.plumbing,
    'System.Runtime.CompilerServices.RuntimeHelpers.',
    'DispatchTailCalls *TailCallArgBuffer* GetTailCallInfo',
  ],
  [Role.plumbing, 'dynamicClass.', 'IL_STUB_CallTailCallTarget IL_STUB_StoreTailCallArgs'],
  [Role.plumbing, 'ILStubClass.', 'IL_STUB_CallTailCallTarget IL_STUB_StoreTailCallArgs'],

  // Runtime async, by the names in dotnet/runtime's sources for .NET 11. A resumed method runs under these.
  [Role.plumbing, 'System.Runtime.CompilerServices.', 'AsyncHelpers.* AsyncHelpers+* RuntimeAsyncTaskContinuation*'],
  [Role.plumbing, 'dynamicClass.', 'IL_STUB_AsyncResume*'],
  [Role.plumbing, 'ILStubClass.', 'IL_STUB_AsyncResume*'],

  // F#'s async and task expressions, checked against FSharp.Core 10.
  [
    Role.plumbing,
    'Microsoft.FSharp.Control.',
    `Trampoline.* TrampolineHolder* AsyncPrimitives.* AsyncPrimitives+* AsyncActivation.* FSharpAsyncBuilder*
     AsyncBuilderImpl* TaskBuilder* BackgroundTaskBuilder*`,
  ],
  [Role.plumbing, 'Microsoft.FSharp.Core.', 'CompilerServices.Resumable* FSharpFunc.InvokeFast'],
  [Role.plumbing, '<StartupCode$FSharp-Core>.', '$Async* $Tasks*'],
  [Role.waitsForTask, 'Microsoft.FSharp.Control.', 'FSharpAsync.RunSynchronously'],
];
