import { Role, type FrameRule } from '../frame-roles.ts';

const aspNetCore = 'Microsoft.AspNetCore.';

/**
 * Hosts, servers, schedulers and message brokers: where a program rests, and where it takes up work. Checked against
 * the assemblies of .NET 10, ASP.NET Core 10 and Confluent.Kafka 2.6; dotnet/runtime's
 * Interop.StartServiceCtrlDispatcher.cs, quartznet/quartznet's QuartzSchedulerThread.cs and HangfireIO/Hangfire's
 * BackgroundDispatcher.cs; and published stacks, for .NET Framework's console, RabbitMQ and Redis's scheduler.
 */
export const hostRules: FrameRule[] = [
  [
    Role.idles,
    'Microsoft.',
    `Extensions.Hosting.HostingAbstractionsHostExtensions.Run
     Extensions.Hosting.HostingAbstractionsHostExtensions.WaitForShutdown AspNetCore.Builder.WebApplication.Run
     AspNetCore.Hosting.WebHostExtensions.Run AspNetCore.Hosting.WebHostExtensions.WaitForShutdown`,
  ],
  [Role.idles | Role.waitAtLeaf, 'System.ServiceProcess.', 'ServiceBase.Run NativeMethods.StartServiceCtrlDispatcher'],
  [Role.idles | Role.waitAtLeaf, 'Interop+Advapi32.', 'StartServiceCtrlDispatcher'],

  // Console input.
  [Role.idles, 'System.', 'Console.Read Console.ReadLine Console.ReadKey IO.SyncTextReader.Read* IO.StdInReader.Read*'],
  [
    Role.idles | Role.waitAtLeaf,
    'System.',
    `Console.ReadKey IO.StdInReader.ReadKey IO.StdInReader.ReadStdin ConsolePal.Read ConsolePal.ReadKey
     ConsolePal+UnixConsoleStream.Read ConsolePal+WindowsConsoleStream.Read* IO.__ConsoleStream.Read*
     IO.__ConsoleStream.WaitForAvailableConsoleInput`,
  ],
  [
    Role.idles | Role.wait,
    '',
    'Interop+Sys.ReadStdin Interop+Kernel32.ReadConsole* Microsoft.Win32.Win32Native.ReadConsole*',
  ],

  // Requests.
  [
    Role.servesRequests,
    aspNetCore,
    `Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>* Server.IIS.Core.IISHttpContextOfT+<ProcessRequest*
     Server.HttpSys.RequestContext+<ExecuteAsync>*`,
  ],
  [
    Role.runsWork,
    aspNetCore,
    `Server.Kestrel.Core.Internal.Http.HttpProtocol+<ProcessRequests>* Server.IIS.Core.IISHttpContextOfT+<ProcessRequest*
     Server.HttpSys.RequestContext+<ExecuteAsync>* Hosting.HostingApplication.ProcessRequestAsync
     Routing.EndpointMiddleware.Invoke Http.RequestDelegateFactory+<>c__DisplayClass*.<Handle*
     Mvc.Infrastructure.ControllerActionInvoker.* Mvc.Infrastructure.ResourceInvoker.*
     Mvc.Infrastructure.ActionMethodExecutor+*.Execute Mvc.RazorPages.Infrastructure.PageActionInvoker.*
     SignalR.Internal.DefaultHubDispatcher.*`,
  ],
  [
    Role.runsWork,
    'System.',
    `Web.Hosting.PipelineRuntime.ProcessRequestNotification* Web.HttpRuntime.ProcessRequest* Web.HttpApplication.ExecuteStep*
     Web.Mvc.ControllerActionInvoker.InvokeAction* ServiceModel.Dispatcher.DispatchOperationRuntime.InvokeBegin`,
  ],

  // Loops that wait for a connection, a change or a message.
  [
    Role.waitsForWork,
    'System.',
    `Net.Sockets.Socket.Accept Net.Sockets.TcpListener.AcceptSocket Net.Sockets.TcpListener.AcceptTcpClient
     Net.Sockets.UdpClient.Receive Net.HttpListener.GetContext IO.Pipes.NamedPipeServerStream.WaitForConnection
     IO.FileSystemWatcher.WaitForChanged Messaging.MessageQueue.Receive*`,
  ],
  [
    Role.waitAtLeaf,
    'System.',
    `Net.Sockets.TcpListener.AcceptSocket Net.Sockets.TcpListener.AcceptTcpClient Net.HttpListener.GetContext
     IO.Pipes.NamedPipeServerStream.WaitForConnection IO.FileSystemWatcher+*.WatchForFileSystemEventsThreadStart
     IO.FileSystemWatcher+RunningInstance.TryReadEvent`,
  ],
  [
    Role.waitsForWork | Role.waitAtLeaf,
    'Confluent.Kafka.',
    `Consumer.Consume Impl.SafeKafkaHandle.ConsumerPoll Impl.SafeKafkaHandle.Poll Impl.SafeKafkaHandle.QueuePoll
     Impl.Librdkafka.consumer_poll Impl.Librdkafka.poll Impl.Librdkafka.queue_poll
     Impl.NativeMethods.*.rd_kafka_*poll`,
  ],
  [
    Role.waitsForWork,
    '',
    `Quartz.Core.QuartzSchedulerThread.Run Quartz.Core.QuartzSchedulerThread+<Run>*
     Hangfire.Processing.BackgroundDispatcher.DispatchLoop Hangfire.Processing.BackgroundTaskScheduler.DispatchLoop
     RabbitMQ.Client.Framing.Impl.Connection.MainLoop* StackExchange.Redis.PhysicalBridge.ProcessBacklog
     Pipelines.Sockets.Unofficial.DedicatedThreadPoolPipeScheduler.RunWorkLoop Npgsql.NpgsqlConnection.Wait
     NetMQ.NetMQPoller.Run*`,
  ],
  [
    Role.runsWork,
    '',
    'Quartz.Core.JobRunShell.Run Quartz.Core.JobRunShell+<Run>* Hangfire.Server.CoreBackgroundJobPerformer.*',
  ],
];
