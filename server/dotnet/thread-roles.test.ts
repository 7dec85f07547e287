import { expect, test } from 'vitest';
import { poolWorker, threadRoleOf } from './thread-roles.ts';

test.each([
  ['System.Threading.PortableThreadPool.WorkerThread.WorkerThreadStart', poolWorker],
  ['Microsoft.Extensions.Logging.Console.ConsoleLoggerProcessor.ProcessLogQueue', 'Console logger'],
  ['Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Infrastructure.Heartbeat.TimerLoop', 'Kestrel heartbeat'],
  ['System.IO.FileSystemWatcher+RunningInstance.ProcessEvents', 'File watcher'],
  ['Shop.Heartbeat.TimerLoop', undefined],
])('%s names its thread %s', (frame, role) => {
  expect(threadRoleOf(frame)).toBe(role);
});
