using System.Text.RegularExpressions;
using Dotflame.Decoder.Lines;
using Dotflame.Decoder.NetTrace.Lines;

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
    private const int LongestStatementBytes = 256;
    private const long Unbound = long.MaxValue;
    private Body[] bodies = [];
    private int bodyCount;

    public ProcessLines Lines { get; } = new();
    public InlineTrees Inlining { get; } = new();
    public bool HasMethods => bodyCount > 0;
    public bool HasOneModuleAndNoMethods => bodyCount == 0 && Lines.ModuleCount == 1;

    /// <summary>False for a native function, which dotflame's recorder names in the same way.</summary>
    public bool AddMethod(in TraceEvent method)
    {
        var reader = new ByteReader(method.Payload);
        (ulong methodId, ulong module) = (reader.U64(), reader.U64());
        Append(method, methodId, reader.U64(), reader.U32());
        return !IsNative(module);
    }

    /// <summary>The event has no size. But every precompiled method that ran has an entry point, so the nearest one holds an address.</summary>
    public void AddEntryPoint(in TraceEvent entry)
    {
        const uint LongestMethodBytes = 16 << 10;
        var reader = new ByteReader(entry.Payload);
        ulong methodId = reader.U64();
        ReadMethod(ref reader, "");
        Append(entry, methodId, reader.U64(), LongestMethodBytes);
    }

    public static ulong StartOf(ReadOnlySpan<byte> method) => BitConverter.ToUInt64(method[16..]);

    private static bool IsNative(ulong module) => module >> 48 == SampledFrames.NativeModule >> 48;

    private void Append(in TraceEvent method, ulong methodId, ulong start, uint sizeBytes)
    {
        Limits.Check(bodyCount + 1L, Limits.MethodBodies, "compiled methods");
        if (bodyCount == bodies.Length)
        {
            Array.Resize(ref bodies, Math.Max(16, bodyCount * 2));
        }
        bodies[bodyCount++] = new Body
        {
            MethodId = methodId,
            Start = start,
            SizeBytes = sizeBytes,
            Ticks = method.Ticks,
            PayloadOffset = method.PayloadFileOffset,
            PayloadBytes = method.Payload.Length,
            Source = method.Type.Kind,
        };
    }

    public string ModuleName(ulong id) => Lines.ModuleName(id);

    public Dictionary<ulong, string> NameMethods(HashSet<ulong> ids, IByteSource file) =>
        bodies.Take(bodyCount).Where(body => ids.Contains(body.MethodId)).DistinctBy(body => body.MethodId).ToDictionary(body => body.MethodId, body => ReadFunction(body, file).Name);

    public void Resolve(SortedAddresses addresses, Naming naming)
    {
        int[] bodyOfAddress = Bind(addresses, naming);
        var functionOfBody = new int[bodyCount];
        var withLines = new Dictionary<int, LinePoint[]>();
        int FunctionOf(int body)
        {
            if (functionOfBody[body] == 0)
            {
                functionOfBody[body] = naming.Functions.Intern(ReadFunction(bodies[body], naming.File));
                (ulong module, int token, _) = ReadIdentity(bodies[body], naming.File);
                if (token != 0 && Lines.PointsOf(module, token, naming.Sources, naming.File) is { Length: > 0 } points)
                {
                    naming.Sources.AddMethod(functionOfBody[body], withLines[body] = points);
                    naming.PointsOfFunction[functionOfBody[body]] = points;
                }
            }
            return functionOfBody[body];
        }
        for (int address = 0; address < bodyOfAddress.Length; address++)
        {
            if (bodyOfAddress[address] >= 0)
            {
                naming.FunctionOfFrame[addresses.Frames[address]] = FunctionOf(bodyOfAddress[address]);
                naming.Step();
            }
        }
        if (withLines.Count > 0)
        {
            PlaceFrames(addresses, bodyOfAddress, withLines, naming);
        }
        if (!Inlining.IsEmpty)
        {
            FindInlined(addresses, bodyOfAddress, FunctionOf, withLines, naming);
        }
    }

    /// <summary>A frame's address is where it returns to, which may be the first of the next line.</summary>
    private static uint OffsetIn(in Body body, ulong address) => (uint)Math.Max(address - body.Start, 1) - 1;

    /// <summary>An inlined method has a name only if it also ran by itself, as tiered compilation has nearly every method do.</summary>
    private void FindInlined(SortedAddresses addresses, int[] bodyOfAddress, Func<int, int> functionOf, Dictionary<int, LinePoint[]> withLines, Naming naming)
    {
        Dictionary<ulong, int> bodyOfMethod = Enumerable.Range(0, bodyCount).Where(body => bodies[body].Source != EventKind.EntryPoint).DistinctBy(body => bodies[body].MethodId).ToDictionary(body => bodies[body].MethodId);
        // The JIT leaves the offset of some calls unset, so one that lies far past the last statement means nothing.
        LinePoint[] StatementAt(int body, int offset) =>
            withLines.GetValueOrDefault(body) is [.., LinePoint last] points && offset < last.Offset + LongestStatementBytes ? points.Within((offset, offset + 1)) : [];
        foreach (IGrouping<int, int> ofBody in Enumerable.Range(0, bodyOfAddress.Length).GroupBy(address => bodyOfAddress[address]).Where(each => each.Key >= 0))
        {
            Body body = bodies[ofBody.Key];
            InlineTree? tree = Inlining.Find(body.MethodId, ReadIdentity(body, naming.File).CodeId, naming.File);
            foreach (int address in ofBody)
            {
                naming.Step();
                if (tree?.At(OffsetIn(body, addresses.Values[address])) is not [_, _, ..] methods)
                {
                    continue;
                }
                naming.Inlined[addresses.Frames[address]] = [.. methods.Skip(1).Where(method => bodyOfMethod.ContainsKey(method.MethodId))
                    .Select(method => new InlinedFrame(functionOf(bodyOfMethod[method.MethodId]), StatementAt(bodyOfMethod[method.MethodId], method.ILOffset)))];
            }
        }
    }

    private void PlaceFrames(SortedAddresses addresses, int[] bodyOfAddress, Dictionary<int, LinePoint[]> withLines, Naming naming)
    {
        HashSet<ulong> methodIds = [.. withLines.Keys.Select(body => bodies[body].MethodId)];
        ILookup<(ulong, ulong), ulong> starts = bodies.Take(bodyCount).Where(body => methodIds.Contains(body.MethodId))
            .ToLookup(body => (body.MethodId, ReadIdentity(body, naming.File).CodeId), body => body.Start);
        foreach (IGrouping<int, int> ofBody in Enumerable.Range(0, bodyOfAddress.Length).GroupBy(address => bodyOfAddress[address]).Where(each => withLines.ContainsKey(each.Key)))
        {
            Body body = bodies[ofBody.Key];
            ulong codeId = ReadIdentity(body, naming.File).CodeId;
            // Where two compilations have one id, nothing tells whose a map is.
            ILMap? map = starts[(body.MethodId, codeId)].All(start => start == body.Start) ? Lines.Maps.Find(body.MethodId, codeId, body.SizeBytes, naming.File) : null;
            LinePoint[] points = withLines[ofBody.Key];
            foreach (int address in ofBody)
            {
                // A method of one statement needs no map, which places neither its prolog nor a tail call.
                naming.LineFrames.Add(addresses.Frames[address], points.Length == 1 ? points : points.Within(map?.ILRangeAt(OffsetIn(body, addresses.Values[address])) ?? (-1, -1)));
                naming.Step();
            }
        }
    }

    /// <summary>The code's id tells the compilations of one method apart. The event of the first has none.</summary>
    private static (ulong Module, int Token, ulong CodeId) ReadIdentity(in Body body, IByteSource file)
    {
        if (body.Source == EventKind.EntryPoint)
        {
            return default;
        }
        var reader = new ByteReader(file.Read(body.PayloadOffset, body.PayloadBytes));
        (_, ulong module, _, _, int token, _) = (reader.U64(), reader.U64(), reader.U64(), reader.U32(), (int)reader.U32(), reader.U32());
        for (int name = 0; name < 3; name++)
        {
            reader.TerminatedUtf16Bytes();
        }
        return (module, token, reader.Remaining >= 10 ? BitConverter.ToUInt64(reader.Bytes(10)[2..]) : 0);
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
                long rank = body.Source == EventKind.EntryPoint ? Unbound - body.SizeBytes + (long)(sorted[i] - body.Start) : Rank(body, addresses.FirstSeenTicks[i]);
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

    private Function ReadFunction(in Body body, IByteSource file)
    {
        var reader = new ByteReader(file.Read(body.PayloadOffset, body.PayloadBytes));
        reader.Skip(8);
        if (body.Source == EventKind.EntryPoint)
        {
            return ReadMethod(ref reader, "");
        }
        ulong module = reader.U64();
        reader.Skip(BytesBeforeMethodNames - 16);
        Function function = ReadMethod(ref reader, ModuleName(module));
        return !IsNative(module) ? function
            : body.Start == SampledFrames.Broken ? function with { Module = "", Kind = FunctionKind.Special }
            : function with { Name = function.Name.StartsWith('[') ? $"[{function.Module}]" : function.Name, Kind = FunctionKind.NativeDetail };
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
