/** The frames that end an await's stack, and say what it awaited. Links hold their hashes, so they must not change. */
export const awaitedFrames = {
  delay: '[Task.Delay]',
  semaphore: '[SemaphoreSlim]',
  channel: '[Channel]',
  completionSource: '[TaskCompletionSource]',
  socket: '[socket]',
  file: '[file]',
  redis: '[Redis]',
  limiter: '[rate limiter]',
  thread: '[a free thread]',
} as const;

/** Starts a stack whose caller no event names, and stands for awaiting that no await explains. */
export const unattributedFrame = '[unattributed]';

const longestCallName = 200;

export const frameOfCall = (kind: 'HTTP' | 'SQL', name: string): string =>
  `[${kind} ${name.length > longestCallName ? `${name.slice(0, longestCallName)}…` : name}]`;

export const isCallFrame = (name: string): boolean => /^\[(HTTP|SQL) /.test(name);

export const isDatabaseDriver = (name: string): boolean =>
  /^(Npgsql|MySqlConnector|(Microsoft|System)\.Data\.SqlClient|Microsoft\.EntityFrameworkCore)\./.test(name);

/** Redis, or a read inside a library's method that asks something of a peer. By itself a read may wait for work. */
export const awaitsAnswer = (call: string, awaited: string): boolean =>
  awaited === awaitedFrames.redis ||
  ((awaited === awaitedFrames.socket || /<(Read|Receive)\w*Async>/.test(awaited)) &&
    /[.<](Basic)?(Connect|Open|Authenticate|Send|Write|Publish|Upload|Download|Execute|Query)\w*Async\b/.test(call));

/** A driver's own wait for a free connection. Opening a new one has frames beneath these. */
export const waitsForPool = (name: string): boolean =>
  /^(Npgsql\.(PoolingDataSource|ConnectorPool)\b.*RentAsync|MySqlConnector\.Core\.ConnectionPool\b.*GetSessionAsync|.*DbConnectionPool\.TryGetConnection$|MongoDB\.Driver\.Core\.Misc\.SemaphoreSlimSignalable)/.test(
    name,
  );

/** Clients that connect to a server, as opposed to taking a connection from a pool. */
export const opensConnection =
  /^(System\.Net|RabbitMQ|StackExchange\.Redis|MySqlConnector|MailKit|Renci|NATS|MQTTnet)\..*[.<](Connect|CreateConnection|AuthenticateAsClient)(Async)?\b|^(Npgsql\..*NpgsqlConnector|MongoDB\..*BinaryConnection)\W+Open|\.SqlConnectionFactory\.CreateConnection$/;

/** The frames that read the body of an HttpClient's response. */
export const readsHttpBody = (name: string): boolean =>
  /^System\.Net\.Http\.(HttpConnection\+(\w+ReadStream|<(Fill|CopyTo|Read))|Http2Connection\+Http2Stream|Http3RequestStream)/.test(
    name,
  );

/** HttpClient reads the rest of a body that was disposed of, to reuse the connection. Nobody waits for that. */
export const drainsHttpBody = (name: string): boolean => /^System\.Net\.Http\.HttpConnection.*Drain/.test(name);

export const isWebSocketFrame = (name: string): boolean => name.startsWith('System.Net.WebSockets.ManagedWebSocket');

/** The frames that serve a request which is meant to stay open: server-sent events, gRPC streams and SignalR's transports. */
export const servesStream = (name: string): boolean =>
  /^(Microsoft\.AspNetCore\.Http\.(HttpResults\.ServerSentEventsResult|Connections\.Internal\.Transports\.)|Grpc\.AspNetCore\.Server\.Internal\.CallHandlers\.\w+StreamingServerCallHandler)/.test(
    name,
  );

const completers: [frame: string, name: RegExp][] = [
  [awaitedFrames.delay, /^System\.Threading\.Tasks\.Task\+DelayPromise/],
  [awaitedFrames.semaphore, /^System\.Threading\.SemaphoreSlim[.+]/],
  [awaitedFrames.channel, /^System\.Threading\.Channels\./],
  [awaitedFrames.completionSource, /^System\.Threading\.Tasks\.TaskCompletionSource/],
  [awaitedFrames.redis, /^StackExchange\.Redis\./],
  [awaitedFrames.limiter, /^System\.Threading\.RateLimiting\.|\.RateLimitingMiddleware\+<\w*WaitAsync>/],
  [awaitedFrames.socket, /^System\.Net\.Sockets\./],
  [awaitedFrames.file, /^Microsoft\.Win32\.SafeHandles\.SafeFileHandle\+|^System\.IO\.Strategies\./],
];

/** What was awaited, if this frame completed the task or is the async method that awaited. */
export const awaitedByFrame = (name: string): string | undefined =>
  completers.find(([, pattern]) => pattern.test(name))?.[0];

/** A task that completes when others do, as those of WhenAll, WhenAny, WaitAsync and Task.Run of an async method. */
export const isCombinator = (name: string): boolean =>
  /^System\.Threading\.Tasks\.(\w+\+)?(When(All|Any)|TwoTaskWhenAny|CompleteOnInvoke|Cancellation|Unwrap)Promise/.test(
    name,
  );

/** Frames that lie between the program and a task event. */
export const isTaskMachinery = (name: string): boolean =>
  /^System\.(Threading\.Tasks|Diagnostics\.Tracing|Runtime\.CompilerServices)\.|^Interop|^dynamicClass\.IL_STUB/.test(
    name,
  );

/** Of the frames that take a step, only this one runs code that is not an async method. */
export const runsTask = (name: string): boolean => name.endsWith('Task.ExecuteWithThreadLocal');

const awaitedTypes: [type: RegExp, what: string][] = [
  [/Task\+DelayPromise/, 'Task.Delay'],
  [/SemaphoreSlim\+TaskNode/, 'a SemaphoreSlim'],
  [/^System\.Threading\.Channels\./, 'a channel'],
  [/^System\.Net\.Sockets\./, 'a socket'],
  [/^System\.IO\.Pipelines\./, 'a pipe'],
  [/<System\.Net\.Http\.Http\d?Connection>/, 'a connection of HttpClient'],
  [/PeriodicTimer/, 'a PeriodicTimer'],
  [/Task\+CancellationPromise/, 'a task, with a time-out or a cancellation token'],
  [/CompleteOnInvokePromise/, 'Task.WhenAny'],
  [/Task\+WhenAllPromise/, 'Task.WhenAll'],
];

/** What the object that a pending method awaits stands for, where its type tells. */
export const describeAwaitedType = (type: string): string | undefined =>
  awaitedTypes.find(([pattern]) => pattern.test(type))?.[1];

/** The generic host starts and stops its services one after another, and by default waits for each. */
export const hostPhaseOf = (name: string): 'start' | 'stop' | undefined =>
  (['start', 'stop'] as const).find((phase) =>
    name.toLowerCase().startsWith(`microsoft.extensions.hosting.internal.host+<${phase}async>`),
  );

/** Every await that passes an exception on adds these to its stack, and the runtime prints none of them. */
export const isRethrow = (name: string): boolean =>
  /^System\.Runtime\.(ExceptionServices\.ExceptionDispatchInfo|CompilerServices\..*Awaiter(`1)?)\./.test(name);
