namespace Dotflame.Decoder.NetTrace;

/// <summary>An event that dotflame adds to its recordings. Stored snapshots hold these, so fields may only be appended: see docs/reference.md.</summary>
internal sealed record RecorderEvent(uint Id, string Name, params (TypeCode Type, string Name)[] Fields)
{
    public const uint ProcessClockId = 2;
    public const uint ThreadClockId = 3;
    public const uint ThreadNameId = 4;
    public const uint CpuLimitId = 5;
    public const uint SourceFileId = 6;
    public const uint MethodLinesId = 7;
    public const uint SamplerId = 8;
    public const uint WokeId = 9;
    public const uint SliceId = 10;
    public const uint ResidentId = 11;
    public const uint NativeHeldId = 12;
    public const uint MarkId = 13;
    public const uint RunId = 14;

    /// <summary>Stands for an amount that the system does not tell.</summary>
    public const long Unknown = -1;

    /// <summary>No real thread has these ids or the two above, so our sequence numbers leave no gaps in another's.</summary>
    public const long ClockThread = int.MaxValue - 2;
    public const long CodeThread = int.MaxValue - 3;
    public const long SliceThread = int.MaxValue - 4;

    public static readonly RecorderEvent BrokeOff = new(EventTypes.BrokeOffEventId, "BrokeOff");
    public static readonly RecorderEvent ProcessClock = new(ProcessClockId, "ProcessClock", (TypeCode.Int64, "ProcessorNs"), (TypeCode.Int64, "ThrottledNs"));
    public static readonly RecorderEvent ThreadClock = new(ThreadClockId, "ThreadClock", (TypeCode.UInt64, "OSThreadId"), (TypeCode.Int64, "ProcessorNs"), (TypeCode.Int64, "RunQueueNs"));
    public static readonly RecorderEvent ThreadName = new(ThreadNameId, "ThreadName", (TypeCode.UInt64, "OSThreadId"), (TypeCode.String, "Name"));
    public static readonly RecorderEvent CpuLimit = new(CpuLimitId, "CpuLimit", (TypeCode.Double, "Processors"));
    public static readonly RecorderEvent SourceFile = new(SourceFileId, "SourceFile", (TypeCode.Int32, "Number"), (TypeCode.String, "Path"), (TypeCode.String, "Checksum"), (TypeCode.String, "Url"));
    public static readonly RecorderEvent MethodLines = new(MethodLinesId, "MethodLines", (TypeCode.UInt64, "ModuleID"), (TypeCode.Int32, "MethodToken"), (TypeCode.String, "Points"));
    public static readonly RecorderEvent Sampler = new(SamplerId, "Sampler", (TypeCode.String, "Name"), (TypeCode.String, "Remedy"));
    public static readonly RecorderEvent Woke = new(WokeId, "Woke", (TypeCode.UInt64, "OSThreadId"));
    public static readonly RecorderEvent Slice = new(SliceId, "Slice", (TypeCode.String, "Events"), (TypeCode.Int32, "Edge"));
    public static readonly RecorderEvent Resident = new(ResidentId, "Resident", (TypeCode.Int64, "Heap"), (TypeCode.Int64, "Code"), (TypeCode.Int64, "Stacks"), (TypeCode.Int64, "Files"), (TypeCode.Int64, "Native"), (TypeCode.Int64, "HeapCommitted"));
    public static readonly RecorderEvent NativeHeld = new(NativeHeldId, "NativeHeld", (TypeCode.Int64, "Bytes"), (TypeCode.Int64, "AgeNs"));
    public static readonly RecorderEvent Mark = new(MarkId, "Mark", (TypeCode.String, "Cause"));
    public static readonly RecorderEvent Run = new(RunId, "Run", (TypeCode.String, "Version"), (TypeCode.Int32, "IsWhole"), (TypeCode.Double, "Speed"), (TypeCode.Double, "StolenShare"));

    // These take the form of the runtime's own, which have neither names nor fields, so that every tool reads them.
    public static readonly RecorderEvent Sample = new(0, "") { Provider = EventTypes.Sampler };
    public static readonly RecorderEvent NativeFunction = new(144, "") { Provider = EventTypes.Rundown, Version = 1 };
    public static readonly RecorderEvent NativeModule = new(154, "") { Provider = EventTypes.Rundown, Version = 1 };
    public static readonly RecorderEvent[] OfClocks = [ProcessClock, ThreadClock, ThreadName, CpuLimit];

    public string Provider { get; init; } = EventTypes.Recorder;
    public int Version { get; init; }
}
