using System.IO.Compression;
using System.Text.RegularExpressions;
using Dotflame.Decoder.NetTrace.Listing;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;

namespace Dotflame.Decoder.Tests;

/// <summary>Compares the list of events with what TraceEvent reads from the same files.</summary>
public sealed class ListingOracleTests
{
    [Theory]
    [InlineData("allocations-randomized")]
    [InlineData("sync-over-async-waits")]
    [InlineData("lock")]
    public void RecordingsGiveTheEventsOfTraceEvent(string name)
    {
        using var temp = new TempFolder();
        Compare(Recording.Committed(temp, name));
    }

    [SkippableTheory]
    [InlineData("HelloWorld_GC_Threads_Exception.nettrace")]
    [InlineData("eventpipe-dotnetcore2.1-win-x86-objver3.netperf.zip")]
    [InlineData("eventpipe-dotnetcore2.1-linux-x64-tracelogging.netperf.zip")]
    [InlineData("eventpipe-dotnetcore5.0-win-x64-arraytypes.nettrace.zip")]
    [InlineData("net10-activity.nettrace")]
    public void TheCorpusGivesTheEventsOfTraceEvent(string file)
    {
        using var temp = new TempFolder();
        string path = Folders.Corpus("nettrace/" + file);
        if (file.EndsWith(".zip"))
        {
            using ZipArchive archive = ZipFile.OpenRead(path);
            archive.Entries.MaxBy(entry => entry.Length)!.ExtractToFile(path = temp.PathOf("unzipped.nettrace"));
        }
        Compare(path);
    }

    private static void Compare(string path)
    {
        ListedEvent[] listed = Listed.From(path);
        Assert.Equal(listed.Select(each => each.TimeMs).Order(), listed.Select(each => each.TimeMs));
        var unclaimed = listed.GroupBy(each => (each.Provider, each.Thread)).ToDictionary(group => group.Key, group => new Queue<ListedEvent>(group));
        var faults = new SortedSet<string>();
        int comparedValues = 0;

        using var source = new EventPipeEventSource(path);
        source.Clr.All += _ => { };
        new ClrRundownTraceEventParser(source).All += _ => { };
        new SampleProfilerTraceEventParser(source).All += _ => { };
        source.Dynamic.All += _ => { };
        source.AllEvents += expected =>
        {
            ListedEvent actual = unclaimed[(expected.ProviderName, expected.ThreadID.ToString())].Dequeue();
            // TraceEvent words the runtime's names differently, appends opcodes, and splits one event into several.
            string name = KnownEvents.Find(expected.ProviderName, (uint)expected.ID)?.Name ?? Regex.Replace(expected.EventName, @"^EventID\((\d+)\)$", "Event $1");
            if (actual.Name != "GCDynamicEvent")
            {
                Assert.StartsWith(actual.Name.Replace("/", ""), name.Replace("/", ""));
            }
            Assert.Equal(Math.Max(0, expected.TimeStampRelativeMSec), actual.TimeMs, 0.001);
            string activity = expected.ActivityID == Guid.Empty ? "" : StartStopActivityComputer.ActivityPathString(expected.ActivityID, expected.ProcessID);
            Assert.Equal(Regex.Replace(activity, @"^/(#\d+)?/", "/"), actual.Activity);
            if (actual["[more bytes]"] is not null || (actual["[bytes]"] is not null && !IsUndescribed(expected)))
            {
                faults.Add($"{actual.Name} has unread bytes");
            }
            foreach ((int index, string field) in expected.PayloadNames.Index())
            {
                // TraceEvent takes the tier out of a method's flags, and turns a mechanism's bit into its number.
                if (field is not ("MethodFlags" or "CompactMechanisms" or "ExpandMechanisms") && actual[field] is string value && IsSame(expected.PayloadValue(index), value) is bool isSame)
                {
                    comparedValues++;
                    if (!isSame)
                    {
                        faults.Add($"{actual.Name}.{field}");
                    }
                }
            }
        };
        source.Process();
        Assert.True(faults.Count == 0, string.Join(", ", faults));
        Assert.All(unclaimed.Values, Assert.Empty);
        Assert.True(comparedValues > 0);
    }

    private static bool IsUndescribed(TraceEvent other) =>
        KnownEvents.Find(other.ProviderName, (uint)other.ID) is { } known ? known.Fields is null : other.PayloadNames.Length == 0;

    /// <summary>Null for what TraceEvent shows in another form. It gives many unsigned numbers a sign.</summary>
    private static bool? IsSame(object expected, string actual)
    {
        Int128? number = actual.StartsWith("0x") ? Convert.ToUInt64(actual, 16) : Int128.TryParse(actual, out Int128 parsed) ? parsed : null;
        return (expected, number) switch
        {
            (string or Guid or double or float, _) => expected.ToString() == actual,
            (bool truth, _) => actual == (truth ? "true" : "false"),
            (Enum, null) => expected.ToString() == actual,
            (int or short or Enum, Int128 value) => (int)Convert.ToInt64(expected) == (int)value,
            (byte or ushort or uint or long or ulong, Int128 value) => (long)Int128.Parse(expected.ToString()!) == (long)value,
            _ => null,
        };
    }
}
