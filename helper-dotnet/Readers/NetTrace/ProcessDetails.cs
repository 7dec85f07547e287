using System.Text.RegularExpressions;

namespace Dotflame.Decoder.NetTrace;

/// <summary>Reads the events about a process and its runtime.</summary>
internal static partial class ProcessDetails
{
    public static void ReadName(ReadOnlySpan<byte> payload, TraceProcess process)
    {
        var reader = new ByteReader(payload);
        reader.VarInt(); // id within its namespace
        process.Name = reader.Utf8(reader.U16()) is { Length: > 0 } name ? name : null;
    }

    public static void ReadProcess(ReadOnlySpan<byte> payload, TraceProcess process)
    {
        var reader = new ByteReader(payload);
        process.CommandLine = reader.TerminatedUtf16();
        // Runtimes before .NET 5 stop here.
        if (reader.Remaining > 0)
        {
            process.Os = $"{reader.TerminatedUtf16()} {(reader.Remaining > 0 ? reader.TerminatedUtf16() : "")}".Trim();
        }
    }

    /// <summary>The SDK appends the commit to an assembly's version, as in `1.2.0+3f9c…` or `1.2.0+build.7.3f9c…`.</summary>
    public static ProgramRun ReadRun(ReadOnlySpan<byte> payload)
    {
        var reader = new ByteReader(payload);
        (string version, bool isWhole, double measured) = (reader.TerminatedUtf16(), reader.U32() != 0, BitConverter.UInt64BitsToDouble(reader.U64()));
        double? speed = measured is > 0.001 and < 1e6 ? measured : null;
        double? stolen = BitConverter.UInt64BitsToDouble(reader.U64()) is > 0 and < 1 and double share ? share : null;
        version = version[..Math.Min(version.Length, ProgramRun.LongestVersion)];
        return EndsInCommit().Match(version) is { Success: true } match
            ? new ProgramRun(version[..match.Index], match.Groups[1].Value, isWhole, speed, stolen)
            : new ProgramRun(version.Length > 0 ? version : null, null, isWhole, speed, stolen);
    }

    [GeneratedRegex(@"(?:\+|(?<=\+.*)\.)((?!\d{7,14}$)[0-9a-f]{7,64})$")]
    private static partial Regex EndsInCommit();

    public static void ReadRuntime(ReadOnlySpan<byte> payload, TraceProcess process)
    {
        var reader = new ByteReader(payload);
        reader.Skip(2); // instance
        bool isFramework = reader.U16() == 1;
        reader.Skip(8); // class library version
        (int major, int minor) = (reader.U16(), reader.U16());
        reader.Skip(9); // build, revision, start-up flags and mode
        reader.TerminatedUtf16(); // command line
        reader.Skip(16); // COM object

        // The event has a file version (10.0.1226); the release (10.0.12) shows only in a shared runtime's folder.
        if (reader.TerminatedUtf16().Replace('\\', '/').Split('/') is [.., "Microsoft.NETCore.App", string release, _])
        {
            process.Runtime = release.StartsWith("3.", StringComparison.Ordinal) ? $".NET Core {release}" : $".NET {release}";
        }
        else if (isFramework)
        {
            process.Runtime = ".NET Framework";
        }
        else if (major >= 5)
        {
            process.Runtime = $".NET {major}.{minor}";
        }
    }
}
