namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Says what a trace with requests or calls lacks, and how to record it.</summary>
internal static class SpanGaps
{
    private const string Remedy = "record with dotflame record --requests";

    public static IEnumerable<Warning> Of(SpanRow[] rows, int[] kept, SpanNaming naming, long lostEvents)
    {
        int Count(Func<SpanRow, bool> counts) => kept.Count(row => counts(rows[row]));
        bool Has(Func<SpanRow, bool> counts) => kept.Any(row => counts(rows[row]));
        int untimed = Count(row => row is { Status: SpanStatus.Untimed, IsCutOff: false });
        bool hasRequests = Has(row => row.Start.Source == SpanSource.Hosting);
        bool hasIds = Has(row => row.HasOwnId);
        string leftOut = $"{untimed:N0} of {kept.Length:N0} requests and calls have no known end, and so no duration";
        if (lostEvents > 0)
        {
            yield return new("spans-lost-events",
                $"{lostEvents:N0} events were lost, so counts may be too low{(untimed > 0 ? $", and {leftOut}" : "")}: record with a larger --buffersize, or under less load.");
        }
        else if (untimed > 0)
        {
            yield return new("spans-untimed", hasIds
                ? $"{leftOut}: no stop was recorded for them, or it cannot be told from another's, as on .NET 10 when calls after a request's tenth overlap."
                : $"{leftOut}: without activity ids, only those that overlap no other can be timed.");
        }
        if (!hasIds)
        {
            yield return new("spans-no-activity-ids",
                $"The events have no activity ids, so calls cannot be joined to requests: {Remedy}, or add the provider System.Threading.Tasks.TplEventSource:0x80:4.");
        }
        if (!Has(row => row.Kind == SpanKind.Request))
        {
            yield return new("spans-no-requests",
                $"The recording has calls but no incoming requests: {Remedy} while requests arrive, and for a worker's jobs add --activity-source NAME.");
        }
        if (hasRequests && !Has(row => row.Start.Source == SpanSource.Hosting && row.Detail != SpanEvent.NoText))
        {
            yield return new("spans-no-templates", $"The recording has no route templates, so paths are grouped by what looks like an id: if the program uses routing, {Remedy}.");
        }
        if (Has(row => row.Start.Source == SpanSource.Hosting && row.Status == SpanStatus.Ok) && !Has(row => row.Kind == SpanKind.Request && row.HttpStatus != 0))
        {
            yield return new("spans-no-status", $"The recording has no status codes, so only unhandled exceptions count as errors: {Remedy}.");
        }
        if (hasRequests && !Has(row => row.Kind is SpanKind.Http or SpanKind.Database || row.HttpStatus != 0 || row.Detail != SpanEvent.NoText))
        {
            yield return new("spans-no-calls", $"The recording has no HTTP calls or database commands: if the program makes any, {Remedy}.");
        }
        if (naming.LacksStatements)
        {
            yield return new("spans-no-statements", "Some database commands came without their text, as Npgsql's batches do, and are shown as one statement.");
        }
        if (naming.GatheredCount > 0)
        {
            yield return new("spans-many-names",
                $"There are more than {Limits.Routes:N0} routes or {Limits.CallNames:N0} names of one kind of call, so {naming.GatheredCount:N0} requests and calls with the rarest are gathered as \"other\".");
        }
    }
}
