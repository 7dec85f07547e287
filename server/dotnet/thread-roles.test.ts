import { expect, test } from 'vitest';
import { poolWorker, systemThreadKind, threadRoleOf } from './thread-roles.ts';

test.each([
  ['.NET Server GC', 'gc'],
  ['.NET BGC', 'gc'],
  ['.NET Background GC', 'gc'],
  ['.NET Tiered Compilation Worker', 'jit'],
  ['.NET EventPipe', 'profiler'],
  ['.NET Counter Poller', 'profiler'],
  ['.NET SynchManager', 'runtime'],
  ['.NET DebugPipe', 'runtime'],
  ['.NET Debugger', 'runtime'],
  ['.NET SigHandler', 'runtime'],
  ['.NET Finalizer', undefined],
  ['.NET TP Worker', undefined],
  ['.NET Long Running Task', undefined],
  ['dotnet', undefined],
])('the thread %s is of the kind %s, also when Linux cuts its name', (name, kind) => {
  expect([systemThreadKind(name), systemThreadKind(name.slice(0, 15))]).toEqual([kind, kind]);
});

test.each([
  ['System.Threading.PortableThreadPool.WorkerThread.WorkerThreadStart', poolWorker],
  ['Microsoft.Extensions.Logging.Console.ConsoleLoggerProcessor.ProcessLogQueue', 'Console logger'],
  ['Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Infrastructure.Heartbeat.TimerLoop', 'Kestrel heartbeat'],
  ['System.IO.FileSystemWatcher+RunningInstance.ProcessEvents', 'File watcher'],
  ['Shop.Heartbeat.TimerLoop', undefined],
])('%s names its thread %s', (frame, role) => {
  expect(threadRoleOf(frame)).toBe(role);
});
