import { DotflameError } from '../contract/errors.ts';
import { informational, verbose, type Provider } from './provider-syntax.ts';

// The decoder's SpanEventReader reads these events, and the recorder's Redactor keeps only the arguments named here.

export const diagnosticSource = 'Microsoft-Diagnostics-DiagnosticSource';
const errorLevel = 2;
const mostSources = 50;

// In a line of FilterAndPayloadSpecs, `:-` asks for no property but those that follow, and `@Activity1Start` gives what
// happens until the stop an activity id of its own.
const aspNet = 'Microsoft.AspNetCore/Microsoft.AspNetCore';
const entityFramework = 'Microsoft.EntityFrameworkCore/Microsoft.EntityFrameworkCore.Database.Command.Command';
const listenerEvents = [
  `${aspNet}.Routing.EndpointMatched:-PathBase=Request.PathBase.Value;Path=Request.Path.Value;RouteValues=Request.RouteValues.*Enumerate`,
  ...['EndRequest', 'UnhandledException'].map((end) => `${aspNet}.Hosting.${end}:-httpContext.Response.StatusCode`),
  'HttpHandlerDiagnosticListener/System.Net.Http.Request:-Request.Method.Method',
  `${entityFramework}Executing@Activity2Start:-CommandId;Command.CommandText`,
  ...['Executed', 'Error', 'Canceled'].map((end) => `${entityFramework}${end}@Activity2Stop:-CommandId`),
  ...['System', 'Microsoft'].flatMap((vendor) => {
    const command = `SqlClientDiagnosticListener/${vendor}.Data.SqlClient.WriteCommand`;
    return [
      `${command}Before@Activity1Start:-OperationId;Command.CommandText`,
      ...['After', 'Error'].map((end) => `${command}${end}@Activity1Stop:-OperationId`),
    ];
  }),
];

/** Only its activities tell apart commands that run at once. Their tags hold the connection string, and are not asked for. */
const npgsqlActivities = '[AS]Npgsql/-Propagate:-SpanId;Status';

/** What stays is a call's start, stop and failure, a new connection, a wait for one, and the start of a body. */
const unusedHttpEvents = [5, 7, 8, 9, 10, 11, 12, 14, 15, 16];

function activitiesOf(source: string): string {
  if (!/^[^\p{C}/:+*;="]{1,200}$/u.test(source) || source.trim() !== source)
    throw new DotflameError(
      'usage',
      `${JSON.stringify(source)} cannot be recorded as an ActivitySource: give one whole name, without any of / : + * ; = ".`,
    );
  return `[AS]${source}/-Record:-SpanId;ParentSpanId;DisplayName;Status`;
}

/** Each request's start and stop. */
export const hosting: Provider = { name: 'Microsoft.AspNetCore.Hosting', keywords: 0n, level: informational };

/** What happens inside requests. */
export function detailProviders(activitySources: string[]): Provider[] {
  if (activitySources.length > mostSources)
    throw new DotflameError('usage', `At most ${mostSources} activity sources can be recorded: name fewer.`);
  const own = [...new Set(activitySources)].filter((source) => source !== 'Npgsql').map(activitiesOf);
  // Npgsql stops an activity outside the context that started it, and the runtime then takes the id from the program's own.
  const specs = [...listenerEvents, ...(own.length > 0 ? own : [npgsqlActivities])];
  return [
    { name: 'System.Threading.Tasks.TplEventSource', keywords: 0x400a3n, level: verbose, skippedEvents: [18] },
    {
      name: diagnosticSource,
      keywords: 2n,
      level: informational,
      arguments: { FilterAndPayloadSpecs: specs.join('\n') },
    },
    { name: 'Npgsql.Sql', keywords: 0n, level: informational },
    { name: 'System.Net.Http', keywords: 0n, level: informational, skippedEvents: unusedHttpEvents },
    { name: 'Grpc.AspNetCore.Server', keywords: 0n, level: errorLevel },
  ];
}
