namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>These two have the numbers of server/model/spans.ts.</summary>
internal enum SpanKind : byte { Request, Http, Database, Activity }

internal enum SpanStatus : byte { Ok, Failed, Open, Untimed }

/// <summary>A start, and what has been learned of it since. Rows refer to earlier rows by index.</summary>
internal struct SpanRow(SpanEvent start)
{
    public const int None = -1;

    public SpanEvent Start = start;
    public SpanKind Kind = start.Source switch
    {
        SpanSource.Hosting => SpanKind.Request,
        SpanSource.Http => SpanKind.Http,
        SpanSource.Activity => SpanKind.Activity,
        _ => SpanKind.Database,
    };

    /// <summary>Null until its stop is found.</summary>
    public TraceThread? StopThread;
    public long StopTicks;

    /// <summary>One of several stops is its own, or its stop may never have been written.</summary>
    public bool IsUntimed;

    /// <summary>It outlasted its slice.</summary>
    public bool IsCutOff;
    public bool Failed;

    /// <summary>False where its start has no activity id, or only that of the span around it.</summary>
    public bool HasOwnId;
    public int Parent = None;
    public int Request = None;

    /// <summary>The row that stands for the same command, as the layer above saw it.</summary>
    public int SameAs = None;

    /// <summary>A request's template, or a call's method.</summary>
    public int Detail = SpanEvent.NoText;
    public short HttpStatus;

    /// <summary>How long an HTTP call waited for a connection that others were using, and for a new one.</summary>
    public float QueuedMs, ConnectingMs;

    /// <summary>When HttpClient began to read the response's body, or 0 if it left that to the caller.</summary>
    public long BodyTicks;

    public readonly bool HasStop => StopThread is not null;

    public readonly SpanStatus Status => HasStop ? (Failed ? SpanStatus.Failed : SpanStatus.Ok) : IsUntimed ? SpanStatus.Untimed : SpanStatus.Open;

    public readonly bool MayRunAt(long ticks) => ticks >= Start.Ticks && (!HasStop || ticks <= StopTicks);
}
