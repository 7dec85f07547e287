namespace Dotflame.Decoder.Dtp;

/// <summary>Section 0x0000. It only describes the snapshot, so one that cannot be read is not an error.</summary>
internal static class DtpHeader
{
    /// <summary>Returns false, with the profile untouched, if the header is not understood.</summary>
    public static bool TryDescribe(Section? section, Profile profile)
    {
        if (section?.Version is not (8 or 9))
        {
            return false;
        }
        try
        {
            Describe(section.ReadAll(), section.Version, profile);
            return true;
        }
        catch (DecodeException)
        {
            return false;
        }
    }

    private static void Describe(byte[] bytes, int version, Profile profile)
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

        Description description = profile.Description;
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
        WarnOfMeter(configuration, profile);
    }

    /// <summary>Times pass for wall-clock time, which is what dotTrace measures by default and with the performance counter.</summary>
    private static void WarnOfMeter(string configuration, Profile profile)
    {
        const int LongestName = 64;
        if (configuration.Split("<MeterKind>", 2) is not [_, string rest])
        {
            return;
        }
        string meter = string.Concat(rest.TakeWhile(char.IsAsciiLetterOrDigit).Take(LongestName));
        if (meter.Contains("Thread"))
        {
            profile.Warnings.Add(new Warning("time-measurement",
                $"dotTrace measured with {meter}, a clock that stops while its thread waits: the times are processor time, not wall-clock time, and waits are missing; profile with real time to see them."));
        }
        else if (meter is not ("" or "Rdtsc" or "CpuInstruction") && !meter.Contains("PerformanceCounter"))
        {
            profile.Warnings.Add(new Warning("time-measurement", $"dotTrace measured with {meter}, a clock that dotflame does not know: the times may not be wall-clock time; check the profiling settings."));
        }
    }

    private static string? RuntimeName(string text) => Version.TryParse(text, out Version? version)
        ? $"{version.Major switch { 3 => ".NET Core", 4 => "CLR", _ => ".NET" }} {version.ToString(version.Build < 0 ? 2 : 3)}"
        : null;
}
