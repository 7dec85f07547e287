using System.Text.RegularExpressions;

namespace Dotflame.Decoder.NetTrace;

/// <summary>
/// Names one process's code addresses from method and module events. A rundown lists far more methods than any stack holds,
/// so only each event's place in the file is kept, and the few names that are needed are fetched at the end.
/// </summary>
internal sealed partial class MethodMap
{
    private struct Body
    {
        public ulong MethodId;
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
    private Body[] bodies = [];
    private int bodyCount;

    public bool HasOneModuleAndNoMethods => bodyCount == 0 && moduleNames.Count == 1;

    public void AddMethod(in TraceEvent method)
    {
        Limits.Check(bodyCount + 1L, Limits.MethodBodies, "compiled methods");
        if (bodyCount == bodies.Length)
        {
            Array.Resize(ref bodies, Math.Max(16, bodyCount * 2));
        }
        var reader = new ByteReader(method.Payload);
        (ulong methodId, _) = (reader.U64(), reader.U64());
        bodies[bodyCount++] = new Body
        {
            MethodId = methodId,
            Start = reader.U64(),
            SizeBytes = reader.U32(),
            Ticks = method.Ticks,
            PayloadOffset = method.PayloadFileOffset,
            PayloadBytes = method.Payload.Length,
            Source = method.Type.Kind,
        };
    }

    public void AddModule(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        ulong id = reader.U64();
        reader.Skip(BytesBeforeModulePath - 8);
        moduleNames[id] = ProgramName.AssemblyName(reader.TerminatedUtf16());
    }

    public string ModuleName(ulong id) => moduleNames.GetValueOrDefault(id, "");

    public Dictionary<ulong, string> NameMethods(HashSet<ulong> ids, InputFile file) =>
        bodies.Take(bodyCount).Where(body => ids.Contains(body.MethodId)).DistinctBy(body => body.MethodId).ToDictionary(body => body.MethodId, body => ReadFunction(body, file).Name);

    public void Resolve(SortedAddresses addresses, Naming naming)
    {
        int[] bodyOfAddress = Bind(addresses, naming);
        var functionOfBody = new int[bodyCount];
        for (int address = 0; address < bodyOfAddress.Length; address++)
        {
            int body = bodyOfAddress[address];
            if (body < 0)
            {
                continue;
            }
            if (functionOfBody[body] == 0)
            {
                functionOfBody[body] = naming.Functions.Intern(ReadFunction(bodies[body], naming.File));
            }
            naming.FunctionOfFrame[addresses.Frames[address]] = functionOfBody[body];
            naming.Step();
        }
    }

    /// <summary>The body that holds each address, or -1.</summary>
    private int[] Bind(SortedAddresses addresses, Naming naming)
    {
        ulong[] sorted = addresses.Values;
        var chosen = new int[sorted.Length];
        var ranks = new long[sorted.Length];
        Array.Fill(chosen, -1);
        Array.Fill(ranks, Unbound);
        for (int index = 0; index < bodyCount; index++)
        {
            ref Body body = ref bodies[index];
            for (int i = addresses.FirstFrom(body.Start); i < sorted.Length && sorted[i] - body.Start < body.SizeBytes; i++)
            {
                naming.Step();
                long rank = Rank(body, addresses.FirstSeenTicks[i]);
                if (rank < ranks[i])
                {
                    (ranks[i], chosen[i]) = (rank, index);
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

    private Function ReadFunction(in Body body, InputFile file)
    {
        var reader = new ByteReader(file.Read(body.PayloadOffset, body.PayloadBytes));
        reader.Skip(8);
        string module = ModuleName(reader.U64());
        reader.Skip(BytesBeforeMethodNames - 16);
        return ReadMethod(ref reader, module);
    }

    /// <summary>Reads the three strings that name a method in the runtime's events.</summary>
    public static Function ReadMethod(ref ByteReader reader, string module)
    {
        string type = reader.TerminatedUtf16();
        string name = reader.TerminatedUtf16();
        string signature = reader.TerminatedUtf16();
        int arguments = signature.IndexOf('(');
        return new Function(module, type.Length == 0 ? name : $"{type}.{name}", arguments < 0 ? "" : WithoutAddresses(signature[arguments..]), FunctionKind.Method);
    }

    /// <summary>In a dynamic method's signature the runtime gives some types by address, which differs from run to run.</summary>
    public static string WithoutAddresses(string text) => text.Contains("pMT: ", StringComparison.Ordinal) ? TypeAddress().Replace(text, "[type]") : text;

    [GeneratedRegex(@"\bpMT: (?:0x)?[0-9a-fA-F]+")]
    private static partial Regex TypeAddress();
}
