import { expect, test } from 'vitest';
import { Role } from './frame-roles.ts';
import { frameRules, rolesOfName } from './match-frames.ts';

const rolesIn = (name: string) =>
  Object.entries(Role)
    .filter(([, bit]) => rolesOfName(name) & bit)
    .map(([role]) => role)
    .sort();

test.each([
  ['System.Threading.Thread.Sleep', 'wait sleeps'],
  ['System.Threading.Thread.SpinWait', 'spins'],
  ['System.Threading.Monitor.<Wait>g____PInvoke|24_0', 'wait'],
  ['System.Threading.Monitor.Exit', ''],
  ['System.Threading.SemaphoreSlim.WaitAsync', ''],
  ['System.Threading.Tasks.Task`1[System.__Canon].get_Result', 'waitsForTask'],
  [
    'System.Runtime.CompilerServices.ConfiguredTaskAwaitable`1+ConfiguredTaskAwaiter[System.__Canon].GetResult',
    'waitsForTask',
  ],
  ['System.Threading.ThreadPoolWorkQueue.Dispatch', 'runsWork plumbing'],
  ['System.Threading.Tasks.Task.ExecuteWithThreadLocal', 'resumesWork plumbing takesStep'],
  ['System.Collections.Concurrent.BlockingCollection`1[System.Int32].TryTakeWithNoTimeValidation', 'waitsForWork'],
  [
    'System.Collections.Concurrent.BlockingCollection`1+<GetConsumingEnumerable>d__68[System.__Canon].MoveNext',
    'waitsForWork',
  ],
  ['System.Collections.Concurrent.BlockingCollection`1[System.Int32].Add', ''],
  ['System.Gen2GcCallback.Finalize', 'finalizes'],
  ['[off CPU]', 'wait'],
  ['[dotTrace frame 12]', 'opaque'],

  ['Program.<Main>', 'idles'],
  ['Program.<Main>$', ''],
  ['Program.Main', ''],
  ['Microsoft.AspNetCore.Builder.WebApplication.Run', 'idles'],
  ['Microsoft.AspNetCore.Builder.WebApplication.RunAsync', ''],
  ['System.Console.ReadLine', 'idles'],
  [
    'Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>d__238`1[System.__Canon].MoveNext',
    'runsWork servesRequests',
  ],
  ['System.Net.Sockets.Socket.Accept', 'wait network waitsForWork'],
  ['Confluent.Kafka.Consumer`2[System.__Canon,System.__Canon].Consume', 'waitAtLeaf waitsForWork'],
  ['Quartz.Core.QuartzSchedulerThread+<Run>d__28.MoveNext', 'waitsForWork'],
  ['Hangfire.Processing.BackgroundDispatcher.DispatchLoop', 'waitsForWork'],
  ['System.Windows.Threading.DispatcherOperation.InvokeImpl', 'runsWork'],
  ['System.Windows.Forms.NativeWindow.Callback', 'runsWork'],

  // The innermost frames of waits on Windows, .NET Framework and Mono.
  ['Microsoft.Data.SqlClient.SNINativeMethodWrapper.SNIReadSyncOverAsync', 'wait database'],
  ['SNINativeMethodWrapper.SNIReadSyncOverAsync', 'wait database'],
  ['System.Windows.Threading.Dispatcher.GetMessage', 'idles waitAtLeaf'],
  ['MS.Win32.UnsafeNativeMethods.GetMessageW', 'idles wait'],
  [
    'System.Windows.Forms.Application+ComponentManager.System.Windows.Forms.UnsafeNativeMethods.IMsoComponentManager.FPushMessageLoop',
    'idles waitAtLeaf',
  ],
  ['System.Windows.Forms.Application+LightThreadContext.FPushMessageLoop', 'idles waitAtLeaf'],
  ['Microsoft.Win32.UnsafeNativeMethods.MsgWaitForMultipleObjectsEx', 'waitAtLeaf'],
  ['Windows.Win32.PInvokeCore.<GetMessage>g____PInvoke|3_0', 'idles waitAtLeaf'],
  ['Interop+User32.GetMessageW', 'idles waitAtLeaf'],
  ['Interop+Advapi32.StartServiceCtrlDispatcher', 'idles waitAtLeaf'],
  ['System.IO.__ConsoleStream.ReadFileNative', 'idles waitAtLeaf'],
  ['Microsoft.Win32.Win32Native.ReadConsoleInput', 'idles wait'],
  ['Confluent.Kafka.Impl.SafeKafkaHandle.ConsumerPoll', 'waitAtLeaf waitsForWork'],
  ['System.Net.UnsafeNclNativeMethods+SafeNetHandlesXPOrLater.getaddrinfo', 'wait network'],
  ['Interop.Sys.WaitForSocketEvents', 'wait'],
  ['UIKit.UIApplication.xamarin_UIApplicationMain', 'idles waitAtLeaf'],
  ['System.Threading.PortableThreadPool.WorkerThread.WorkerThreadStart', 'waitAtLeaf plumbing'],

  ['Npgsql.NpgsqlCommand+<ExecuteReader>d__120.MoveNext', 'database'],
  ['NpgsqlTools.Importer.Run', ''],
  ['OracleInternal.Network.ReaderStream.Read', 'database'],
  ['Microsoft.EntityFrameworkCore.Storage.RelationalCommand.ExecuteNonQuery', 'database'],
  ['System.Data.DataTable.Select', ''],
  ['System.Net.Http.HttpClient.Send', 'http'],
  ['System.Net.HttpListener.Start', ''],
  ['System.Net.Sockets.NetworkStream.Read', 'waitAtLeaf network'],
  ['System.Net.Sockets.Socket.ReceiveAsync', ''],
  ['System.Net.Sockets.SocketPal.Receive', ''],
  ['System.IO.Strategies.OSFileStreamStrategy.Read', 'waitAtLeaf file'],
  ['System.IO.MemoryStream.Read', ''],

  ['System.Text.RegularExpressions.Regex..ctor', 'buildsRegex'],
  ['System.Text.RegularExpressions.Regex.-ctor', 'buildsRegex'],
  ['System.Text.RegularExpressions.Regex.IsMatch', ''],
  ['System.Text.RegularExpressions.RegexCache.GetOrAdd', ''],
  ['System.Text.RegularExpressions.RegexParser.ParseReplacement', ''],
  ['System.Linq.Expressions.Expression`1[System.__Canon].Compile', 'buildsCode'],
  ['System.Text.Json.JsonSerializerOptions.GetTypeInfoNoCaching', 'buildsCode'],
  ['System.Text.Json.JsonSerializerOptions.GetTypeInfoInternal', ''],
  ['Microsoft.Extensions.Logging.LoggerExtensions.LogInformation', 'logs'],
  ['Microsoft.Extensions.Logging.Console.ConsoleLoggerProcessor.ProcessLogQueue', 'waitsForWork'],
  ['System.Console.WriteLine', 'logs'],
  ['System.Diagnostics.Tracing.CounterGroup.PollForValues', 'profiles'],
  ['System.Diagnostics.Tracing.EventSource.DispatchToAllListeners', ''],

  ['System.Runtime.CompilerServices.RuntimeHelpers.DispatchTailCalls', 'plumbing'],
  ['dynamicClass.IL_STUB_CallTailCallTarget', 'plumbing'],
  ['dynamicClass.IL_STUB_AsyncResume', 'plumbing'],
  ['System.Runtime.CompilerServices.AsyncHelpers+RuntimeAsyncTask`1[System.Int32].DispatchContinuations', 'plumbing'],
  ['Microsoft.FSharp.Control.AsyncPrimitives+Start@1171.Invoke', 'plumbing'],
  ['<StartupCode$FSharp-Core>.$Async+Parallel@1560-1.Invoke', 'plumbing'],
  ['Microsoft.FSharp.Collections.SeqModule.Map', ''],

  ['Shop.System.Threading.Thread.Sleep', ''],
  ['System.Threading.Thread', ''],
  ['', ''],
])('%s has the roles "%s"', (name, roles) => {
  expect(rolesIn(name)).toEqual(roles.split(' ').filter(Boolean).sort());
});

test('every name in the tables is matched, with a plus or with a dot', () => {
  const missed = frameRules.flatMap(([roles, start, names]) =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => (start + name).replaceAll('*', 'X').replaceAll('?', ' '))
      .flatMap((name) => [name, name.replaceAll('+', '.')])
      .filter((name) => (rolesOfName(name) & roles) !== roles),
  );
  expect(missed).toEqual([]);
});

test('every role has a row', () => {
  expect(Object.entries(Role).filter(([, bit]) => !frameRules.some(([roles]) => roles & bit))).toEqual([]);
});
