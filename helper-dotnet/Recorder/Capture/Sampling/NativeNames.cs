using Dotflame.Decoder.Capture.Unwinding;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture.Sampling;

/// <summary>Names the native frames of a recording in the form of the runtime's rundown, which every tool reads.</summary>
internal static class NativeNames
{
    /// <summary>The runtime's flags for code that is compiled and is no method.</summary>
    private const int HelperFlags = 0x18;
    private const int LongestName = 2000;

    public static IEnumerable<OwnEvent> Of(Dictionary<ulong, Image> frames)
    {
        foreach ((ulong address, string name) in SampledFrames.Names)
        {
            yield return Module(SampledFrames.NativeModule | address, name);
            yield return Function(SampledFrames.NativeModule | address, address, 1, $"[{name}]");
        }
        foreach (IGrouping<ulong, KeyValuePair<ulong, Image>> ofImage in frames.GroupBy(frame => frame.Value.Start))
        {
            Image image = ofImage.First().Value;
            string file = ProgramName.FileName(image.Path.Replace(" (deleted)", "")).Trim('[', ']');
            ulong module = image.Start | SampledFrames.NativeModule;
            yield return Module(module, file);
            foreach ((ulong start, ulong bytes, string? name) in RangesOf(image, [.. ofImage.Select(frame => frame.Key).Order()]))
            {
                yield return Function(module, start, bytes, name is null ? $"[{file}]" : OperatingSystem.IsLinux() ? ElfSymbols.Demangle(name) : name);
            }
        }
    }

    /// <summary>Ranges that do not overlap, and that together hold all of the addresses.</summary>
    private static IEnumerable<(ulong Start, ulong Bytes, string? Name)> RangesOf(Image image, ulong[] addresses)
    {
        // Of several names for one function, the plainest is the one that programs call.
        (ulong Start, ulong Bytes, string Name)[] symbols = [.. image.ReadSymbols().OrderBy(symbol => symbol.Start).ThenBy(symbol => symbol.Name.Length).DistinctBy(symbol => symbol.Start)];
        ulong[] starts = Array.ConvertAll(symbols, symbol => symbol.Start);
        (int Symbol, bool IsInside) PlaceOf(ulong address)
        {
            int index = Array.BinarySearch(starts, address) is var found && found < 0 ? ~found - 1 : found;
            return (index, index >= 0 && address - starts[index] < symbols[index].Bytes);
        }
        return addresses.GroupBy(PlaceOf).Select(range => (range.First(), range.Last() - range.First() + 1, range.Key.IsInside ? symbols[range.Key.Symbol].Name : null));
    }

    private static OwnEvent Module(ulong id, string file) => OwnEvent.Of(RecorderEvent.NativeModule, id, id, 0, 0, file, "", (ushort)0);

    private static OwnEvent Function(ulong module, ulong start, ulong bytes, string name) =>
        OwnEvent.Of(RecorderEvent.NativeFunction, start, module, start, (int)bytes, 0, HelperFlags, "", name[..Math.Min(name.Length, LongestName)], "", (ushort)0);
}
