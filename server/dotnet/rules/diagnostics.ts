import { Role, type FrameRule } from '../frame-roles.ts';

const logging = 'Microsoft.Extensions.Logging.';

/**
 * Logging, and what a program does only because it is being recorded. Checked against the assemblies of .NET 10 and
 * serilog/serilog-sinks-async's BackgroundWorkerSink.cs.
 */
export const diagnosticsRules: FrameRule[] = [
  // The calling side only: sinks and formatters also run on a logger's own thread.
  [
    Role.logs,
    logging,
    `LoggerExtensions.Log* Logger.Log Logger.<Log>* Logger.*.ILogger.Log LoggerMessage+<>c__DisplayClass*
     Console.ConsoleLogger.Log Console.ConsoleLoggerProcessor.Enqueue* Console.ConsoleLoggerProcessor.WriteMessage`,
  ],
  [
    Role.logs,
    'System.',
    'Console.Write* Diagnostics.Trace.Write* Diagnostics.Trace.Trace* Diagnostics.TraceInternal.Write* Diagnostics.TraceSource.Trace*',
  ],
  ...['Serilog.Log.', 'Serilog.Core.Logger.'].map((start): FrameRule => [
    Role.logs,
    start,
    'Write Verbose Debug Information Warning Error Fatal',
  ]),
  [Role.logs, 'Serilog.', 'Core.Logger.Dispatch Extensions.Logging.SerilogLogger.Log'],
  [
    Role.logs,
    'NLog.',
    `Logger.Log Logger.Trace Logger.Debug Logger.Info Logger.Warn Logger.Error Logger.Fatal Logger.Write* LoggerImpl.Write
     Extensions.Logging.NLogLogger.Log`,
  ],
  [
    Role.logs,
    'log4net.',
    `Core.LogImpl.Debug* Core.LogImpl.Info* Core.LogImpl.Warn* Core.LogImpl.Error* Core.LogImpl.Fatal*
     Repository.Hierarchy.Logger.Log Repository.Hierarchy.Logger.ForcedLog Repository.Hierarchy.Logger.CallAppenders`,
  ],
  [
    Role.waitsForWork,
    logging,
    'Console.ConsoleLoggerProcessor.ProcessLogQueue Console.ConsoleLoggerProcessor.TryDequeue',
  ],
  [
    Role.waitsForWork,
    '',
    `Serilog.Sinks.Async.BackgroundWorkerSink.Pump OpenTelemetry.Batch*.ExporterProc
     OpenTelemetry.Metrics.PeriodicExportingMetricReader*.ExporterProc`,
  ],

  // Not EventSource.WriteEvent or EventPipeEventDispatcher, which also serve the program's own listeners.
  [
    Role.profiles,
    'System.Diagnostics.Tracing.',
    `CounterGroup.* *Counter.WritePayload IncrementingPollingCounter.UpdateMetric EventPipeEventProvider.*
     EventPipeMetadataGenerator.* EventPipeInternal.WriteEventData EventPipeInternal.DefineEvent
     EventProvider.WriteEvent* EventProviderImpl.ProviderCallback EventSource+OverrideEventProvider.OnControllerCommand
     EventSource.DoCommand EventSource.SendManifest EventSource.DefineEventPipeEvents ActivityTracker.*
     RuntimeEventSource.OnEventCommand`,
  ],
  [
    Role.profiles,
    'System.',
    `Threading.Tasks.TplEventSource.* Diagnostics.DiagnosticSourceEventSource.* Diagnostics.DsesFilterAndTransform.*
     Diagnostics.Metrics.MetricsEventSource.* Diagnostics.Metrics.AggregationManager.*`,
  ],
];
