using System.Diagnostics.Tracing;
using Microsoft.Diagnostics.NETCore.Client;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

// Usage: PID. It prints a line for each body of code: its address, size, name and signature, between tabs.
const long JitAndLoader = 0x18;
var provider = new EventPipeProvider("Microsoft-Windows-DotNETRuntime", EventLevel.Critical, JitAndLoader);
using EventPipeSession session = new DiagnosticsClient(int.Parse(args[0])).StartEventPipeSession(provider, requestRundown: true);
Task stopping = Task.Run(session.Stop);
using var output = new StreamWriter(Console.OpenStandardOutput());
using var source = new EventPipeEventSource(session.EventStream);
new ClrRundownTraceEventParser(source).MethodDCStopVerbose += method =>
    output.WriteLine($"{method.MethodStartAddress}\t{method.MethodSize}\t{method.MethodNamespace}.{method.MethodName}\t{method.MethodSignature}");
source.Process();
await stopping;
