namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Who wrote a span's events. A stop ends only a start of the same source.</summary>
internal enum SpanSource : byte { Hosting, Http, EntityFramework, SqlClient, NpgsqlSql, NpgsqlActivity, Activity }

/// <summary>What follows <see cref="Stop"/> are notes about the span that they are written in.</summary>
internal enum SpanEventRole : byte { None, Start, Stop, Failure, Status, Route, Method, LeftQueue, Connected, ConnectedForAll, BodyStart }

/// <summary>What one event says about a request or a call.</summary>
internal record struct SpanEvent(SpanEventRole Role, SpanSource Source) : ITimed
{
    public const int NoText = -1;

    public TraceThread Thread = null!;
    public long Ticks;
    public ActivityPath Id;

    /// <summary>A hash of the id that a library gave to both ends, or 0.</summary>
    public ulong Key;
    public ulong ParentKey;

    /// <summary>In <see cref="SpanTexts"/>: a method, a template, an address, a masked statement or an activity's name.</summary>
    public int Text = NoText;

    /// <summary>A request's path, in <see cref="SpanTexts"/>.</summary>
    public int Path;
    public int Node;

    /// <summary>How long a call waited for a connection.</summary>
    public float WaitedMs;
    public short Status;
    public bool Failed;

    public readonly long Time => Ticks;
}
