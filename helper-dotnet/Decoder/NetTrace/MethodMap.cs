namespace Dotflame.Decoder.NetTrace;

/// <summary>
/// Names code addresses from method and module events. A rundown lists far more methods than any stack holds,
/// so only each event's place in the file is kept, and the few names that are needed are fetched at the end.
/// </summary>
internal sealed class MethodMap(InputFile file)
{
    private struct Body
    {
        public ulong Start;
        public long Ticks;
        public long PayloadOffset;
        public uint SizeBytes;
        public int PayloadBytes;
        public EventKind Source;
    }

    private const int BytesBeforeMethodNames = 36;
    private const int BytesBeforeModulePath = 24;
    private const long Unbound = long.MaxValue;
    private readonly Dictionary<ulong, string> moduleNames = [];
    private Body[] bodies = new Body[1024];
    private int bodyCount;

    public bool HasRundown { get; private set; }

    public void AddMethod(EventKind source, in EventCursor method)
    {
        Limits.Check(bodyCount + 1L, Limits.MethodBodies, "compiled methods");
        if (bodyCount == bodies.Length)
        {
            Array.Resize(ref bodies, bodyCount * 2);
        }
        var reader = new ByteReader(method.Payload);
        reader.Skip(16); // method id, module id
        bodies[bodyCount++] = new Body
        {
            Start = reader.U64(),
            SizeBytes = reader.U32(),
            Ticks = method.Ticks,
            PayloadOffset = method.PayloadFileOffset,
            PayloadBytes = method.Payload.Length,
            Source = source,
        };
        HasRundown |= source == EventKind.MethodRundown;
    }

    public void AddModule(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        ulong id = reader.U64();
        reader.Skip(BytesBeforeModulePath - 8);
        string name = ProgramName.FileName(reader.TerminatedUtf16());
        name = ProgramName.IsProgramFile(name) ? name[..^4] : name;
        moduleNames[id] = name is [.., '.', 'i', 'l'] or [.., '.', 'n', 'i'] ? name[..^3] : name;
    }

    /// <summary>The function of each of the table's addresses.</summary>
    public int[] Resolve(StackTable stacks, FunctionTable functions, Action keepAlive)
    {
        int[] bodyOfAddress = Bind(stacks);
        var functionOfBody = new int[bodyCount];
        var functionOfAddress = new int[bodyOfAddress.Length];
        for (int address = 0; address < bodyOfAddress.Length; address++)
        {
            int body = bodyOfAddress[address];
            if (body >= 0 && functionOfBody[body] == 0)
            {
                functionOfBody[body] = AddFunction(bodies[body], functions);
            }
            functionOfAddress[address] = body >= 0 ? functionOfBody[body] : functions.Unnamed();
            keepAlive();
        }
        return functionOfAddress;
    }

    /// <summary>The body that holds each address, or -1.</summary>
    private int[] Bind(StackTable stacks)
    {
        ulong[] sorted = stacks.Addresses.Keys.ToArray();
        Array.Sort(sorted);
        var chosen = new int[sorted.Length];
        var ranks = new long[sorted.Length];
        Array.Fill(chosen, -1);
        Array.Fill(ranks, Unbound);
        long bindings = 0;
        for (int index = 0; index < bodyCount; index++)
        {
            ref Body body = ref bodies[index];
            int first = Array.BinarySearch(sorted, body.Start);
            for (int i = first < 0 ? ~first : first; i < sorted.Length && sorted[i] - body.Start < body.SizeBytes; i++)
            {
                Limits.Check(++bindings, Limits.AddressBindings, "overlaps between methods");
                int address = stacks.Addresses.Find(sorted[i]);
                long rank = Rank(body, stacks.FirstSeenTicks[address]);
                if (rank < ranks[address])
                {
                    (ranks[address], chosen[address]) = (rank, index);
                }
            }
        }
        return chosen;
    }

    /// <summary>
    /// Freed code is reused, so bodies can overlap; the lowest rank wins. Best is the first body unloaded after the
    /// address was seen, then the one alive at the end, then the one loaded nearest in time.
    /// </summary>
    private static long Rank(in Body body, long seenTicks)
    {
        const long RundownRank = long.MaxValue / 4;
        long distance = Math.Clamp(body.Ticks - seenTicks, -RundownRank, RundownRank);
        return body.Source switch
        {
            EventKind.MethodUnload => distance >= 0 ? distance : Unbound,
            EventKind.MethodRundown => RundownRank,
            _ => distance <= 0 ? RundownRank + 1 - distance : 2 * RundownRank + distance,
        };
    }

    private int AddFunction(in Body body, FunctionTable functions)
    {
        var reader = new ByteReader(file.Read(body.PayloadOffset, body.PayloadBytes));
        reader.Skip(8);
        string module = moduleNames.GetValueOrDefault(reader.U64(), "");
        reader.Skip(BytesBeforeMethodNames - 16);
        string type = reader.TerminatedUtf16();
        string name = reader.TerminatedUtf16();
        string signature = reader.TerminatedUtf16();
        int arguments = signature.IndexOf('(');
        return functions.Method(module, type.Length == 0 ? name : $"{type}.{name}", arguments < 0 ? "" : signature[arguments..]);
    }
}
