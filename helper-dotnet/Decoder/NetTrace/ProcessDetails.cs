namespace Dotflame.Decoder.NetTrace;

/// <summary>Fills the description from the events about the process and its runtime.</summary>
internal static class ProcessDetails
{
    public static void ReadProcess(ReadOnlySpan<byte> payload, Description description)
    {
        var reader = new ByteReader(payload);
        description.CommandLine = reader.TerminatedUtf16();
        // Runtimes before .NET 5 stop here.
        if (reader.Remaining > 0)
        {
            description.Os = $"{reader.TerminatedUtf16()} {(reader.Remaining > 0 ? reader.TerminatedUtf16() : "")}".Trim();
        }
    }

    public static void ReadRuntime(ReadOnlySpan<byte> payload, Description description)
    {
        var reader = new ByteReader(payload);
        reader.Skip(12); // instance, SKU, class library version
        (int major, int minor) = (reader.U16(), reader.U16());
        reader.Skip(9); // build, revision, start-up flags and mode
        reader.TerminatedUtf16(); // command line
        reader.Skip(16); // COM object

        // The event has a file version (10.0.1226); the release (10.0.12) shows only in a shared runtime's folder.
        if (reader.TerminatedUtf16().Replace('\\', '/').Split('/') is [.., "Microsoft.NETCore.App", string release, _])
        {
            description.Runtime = release.StartsWith("3.", StringComparison.Ordinal) ? $".NET Core {release}" : $".NET {release}";
        }
        else if (major >= 5)
        {
            description.Runtime = $".NET {major}.{minor}";
        }
    }
}
