using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Text.Json;
using OpenTelemetry;
using OpenTelemetry.Metrics;
using OpenTelemetry.Trace;

// Usage: [COUNTER_SECONDS]. It answers each line of input with what its monitoring has got, and ends with its input.
using var jobs = new ActivitySource("Shop.Jobs");
using var queries = new ActivitySource("Shop.Queries");
using var meter = new Meter("Shop");
using var diagnostics = new DiagnosticListener("Shop");
Counter<long> orders = meter.CreateCounter<long>("orders");
var (spans, sums) = (new SpanCounter(), new SumReader());
using var counters = new CounterListener(args.FirstOrDefault());
using TracerProvider tracer = Sdk.CreateTracerProviderBuilder().AddSource(queries.Name).AddProcessor(spans).Build();
using MeterProvider metrics = Sdk.CreateMeterProviderBuilder().AddMeter(meter.Name).AddReader(new BaseExportingMetricReader(sums)).Build();

Console.WriteLine("Ready");
Task<string?> question = Task.Run(Console.ReadLine);
for (long made = 1; question is not { IsCompleted: true, Result: null }; made++)
{
    using (jobs.StartActivity("job"))
    using (queries.StartActivity("query"))
    {
        orders.Add(1);
        diagnostics.Write("Order", new { Number = made });
    }
    if (question.Wait(50) && question.Result is not null)
    {
        metrics.ForceFlush();
        Console.WriteLine(JsonSerializer.Serialize(new { made, spans = spans.Count, orders = sums.Sum, intervals = counters.Intervals }));
        question = Task.Run(Console.ReadLine);
    }
}

internal sealed class SpanCounter : BaseProcessor<Activity>
{
    public long Count { get; private set; }

    public override void OnEnd(Activity data) => Count += data is { Recorded: true, Parent: null } ? 1 : 0;
}

internal sealed class SumReader : BaseExporter<Metric>
{
    public long Sum { get; private set; }

    public override ExportResult Export(in Batch<Metric> batch)
    {
        foreach (Metric metric in batch)
        {
            foreach (MetricPoint point in metric.GetMetricPoints())
            {
                Sum = point.GetSumLong();
            }
        }
        return ExportResult.Success;
    }
}

/// <summary>Reads the runtime's EventCounters inside the program, as Application Insights and prometheus-net do.</summary>
internal sealed class CounterListener : EventListener
{
    public CounterListener(string? seconds)
    {
        if (seconds is not null)
        {
            EnableEvents(EventSource.GetSources().Single(source => source.Name == "System.Runtime"), EventLevel.Critical, EventKeywords.None, new Dictionary<string, string?> { ["EventCounterIntervalSec"] = seconds });
        }
    }

    public System.Collections.Concurrent.ConcurrentQueue<object> Intervals { get; } = [];

    protected override void OnEventWritten(EventWrittenEventArgs written)
    {
        if (written.Payload?.FirstOrDefault() is IDictionary<string, object> reading && reading["Name"] is "cpu-usage")
        {
            Intervals.Enqueue(reading["Series"]);
        }
    }
}
