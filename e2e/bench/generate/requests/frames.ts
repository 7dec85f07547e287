// The frames that .NET 10 puts around a service's own, outermost first.
const core = (...methods: string[]): string[] => methods.map((method) => `System.Private.CoreLib!System.${method}`);
const builder = 'Runtime.CompilerServices.AsyncTaskMethodBuilder`1[System.__Canon]';
const worker = ['Threading.Thread::StartCallback', 'Threading.PortableThreadPool+WorkerThread::WorkerThreadStart'];
const dispatch = [...worker, 'Threading.ThreadPoolWorkQueue::Dispatch'];
const box = [
  'Runtime.CompilerServices.AsyncTaskMethodBuilder`1+AsyncStateMachineBox`1[System.__Canon,System.__Canon]::MoveNext',
  'Threading.ExecutionContext::RunInternal',
];

/** The body of an async method, from `Module!Type::Method`. */
export const bodyOf = (method: string): string => method.replace(/::(.*)/, '+<$1>d__1::MoveNext');

export const frames = {
  idle: core(
    ...worker,
    'Threading.LowLevelLifoSemaphore::WaitForSignal',
    'Threading.LowLevelLifoSemaphore::WaitNative',
  ),
  afterSocket: [
    ...core(...dispatch),
    'System.Net.Sockets!System.Net.Sockets.SocketAsyncEngine::System.Threading.IThreadPoolWorkItem.Execute',
    ...core(...box),
  ],
  start: core(`${builder}::Start`, 'Runtime.CompilerServices.AsyncMethodBuilderCore::Start'),
  wait: core(`${builder}::AwaitUnsafeOnCompleted`, 'Runtime.CompilerServices.TaskAwaiter::OutputWaitEtwEvents'),
  complete: core(`${builder}::SetExistingTaskResult`, 'Threading.Tasks.Task::RunContinuations'),
  endWait: core(
    'Threading.Tasks.AwaitTaskContinuation::RunOrScheduleAction',
    'Runtime.CompilerServices.TaskAwaiter+<>c::<OutputWaitEtwEvents>b__12_0',
  ),
  goOn: core(...box),
  writeEvent: core(
    'Diagnostics.Tracing.EventSource::WriteEventWithRelatedActivityIdCore',
    'Diagnostics.Tracing.EventProvider::WriteEvent',
    'Diagnostics.Tracing.EventPipeEventProvider::EventWriteTransfer',
  ),
};

const net = (method: string): string => `System.Net.Http!System.Net.Http.${method}`;
const entity = (method: string): string =>
  `Microsoft.EntityFrameworkCore.Relational!Microsoft.EntityFrameworkCore.${method}`;

/** Async methods, each of which awaits the next. */
export const chains = {
  connection:
    'Microsoft.AspNetCore.Server.Kestrel.Core!Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol::ProcessRequests',
  endpoint: 'Microsoft.AspNetCore.Http.Extensions!Microsoft.AspNetCore.Http.RequestDelegateFactory::ExecuteTaskOfT',
  httpClient: [net('HttpClient::GetStringAsyncCore')],
  httpHandlers: [
    'DiagnosticsHandler::SendAsyncCore',
    'RedirectHandler::SendAsync',
    'HttpConnectionPool::SendWithVersionDetectionAndRetryAsync',
    'HttpConnection::SendAsync',
  ].map(net),
  query: ['EntityFrameworkQueryableExtensions::ToListAsync', 'Storage.RelationalCommand::ExecuteReaderAsync'].map(
    entity,
  ),
  driver: ['Npgsql!Npgsql.NpgsqlCommand::ExecuteReader', 'Npgsql!Npgsql.NpgsqlDataReader::NextResult'],
};
