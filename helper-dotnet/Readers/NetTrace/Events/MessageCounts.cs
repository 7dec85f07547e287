using System.Runtime.InteropServices;
using System.Text;

namespace Dotflame.Decoder.NetTrace.Events;

/// <summary>Counts exception messages in bounded memory. They are held by address node, since only names tell a rethrow.</summary>
internal sealed class MessageCounts
{
    public const int LongestChars = 300;
    public const int MostHeld = 20_000;
    public const int MostOfAType = 20;
    public const int MostListed = 200;
    private Dictionary<(int Node, string Type, string Message), long> counts = [];

    public void Add(int node, string type, ReadOnlySpan<byte> utf16)
    {
        if (counts.Count == MostHeld)
        {
            // Messages that hold an id are all different, and must not crowd out a common one that comes later.
            counts = counts.OrderByDescending(entry => entry.Value).Take(MostHeld / 2).ToDictionary();
        }
        string message = utf16.Length > LongestChars * 2 ? Encoding.Unicode.GetString(utf16[..((LongestChars - 1) * 2)]) + "…" : Encoding.Unicode.GetString(utf16);
        CollectionsMarshal.GetValueRefOrAddDefault(counts, (node, type, message), out _)++;
    }

    public List<ExceptionMessage> Commonest(Func<int, bool> includesNode, double scale) => [.. counts
        .Where(entry => includesNode(entry.Key.Node))
        .GroupBy(entry => (entry.Key.Type, entry.Key.Message), (key, entries) => new ExceptionMessage(key.Type, key.Message, (long)Math.Round(scale * entries.Sum(entry => entry.Value))))
        .GroupBy(message => message.Type)
        .SelectMany(ofType => ofType.OrderByDescending(message => message.Count).Take(MostOfAType))
        .OrderByDescending(message => message.Count)
        .Take(MostListed)];
}
