namespace Dotflame.Decoder.Dtp;

/// <summary>Section 0x0000. It only describes the snapshot, so one that cannot be read is not an error.</summary>
internal static class DtpHeader
{
    /// <summary>Returns false, with the description untouched, if the header is not understood.</summary>
    public static bool TryDescribe(Section? section, Description description)
    {
        if (section?.Version is not (8 or 9))
        {
            return false;
        }
        try
        {
            Describe(section.ReadAll(), section.Version, description);
            return true;
        }
        catch (DecodeException)
        {
            return false;
        }
    }

    private static void Describe(byte[] bytes, int version, Description description)
    {
        var reader = new ByteReader(bytes);
        reader.Skip(19);
        uint coreCount = reader.U32();
        string os = reader.CountedUtf8();
        reader.CountedUtf8(); // host
        uint? processId = version == 9 ? reader.U32() : null;
        string executable = reader.CountedUtf8();
        string commandLine = reader.CountedUtf8();
        if (version == 9)
        {
            reader.CountedUtf8(); // working directory
        }
        reader.Skip(18);
        reader.CountedUtf8(); // user
        reader.Skip(17);
        string runtimeVersion = reader.CountedUtf8();
        string configuration = reader.CountedUtf8();
        reader.Skip(reader.Remaining - 8);
        ulong startedFileTime = reader.U64();

        description.Os = os;
        description.CoreCount = coreCount;
        description.ProcessId = processId;
        description.CommandLine = commandLine.Length > 0 ? commandLine : executable;
        description.Runtime = RuntimeName(runtimeVersion);
        description.PayloadType = configuration.Contains("<MeasureType>Sampling<") ? "sampling" : "tracing";
        if (startedFileTime > 0 && startedFileTime < (ulong)DateTime.MaxValue.ToFileTimeUtc())
        {
            description.StartedAt = DateTime.FromFileTimeUtc((long)startedFileTime);
        }
    }

    private static string? RuntimeName(string text) => Version.TryParse(text, out Version? version)
        ? $"{version.Major switch { 3 => ".NET Core", 4 => "CLR", _ => ".NET" }} {version.ToString(version.Build < 0 ? 2 : 3)}"
        : null;
}
