using System.Text;
using Dotflame.Decoder.Model;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Tests.Support;

internal sealed record ListedEvent(string Provider, string Name, double TimeMs, string Thread, string Activity, string[] Fields, string[] Stack)
{
    public string? this[string name] => Fields.FirstOrDefault(field => field.StartsWith(name + "=", StringComparison.Ordinal))?[(name.Length + 1)..];
}

/// <summary>Every event of a trace, read from the tables that the server gets. Stacks are root first.</summary>
internal static class Listed
{
    public static Profile Decode(string path, int textBytes = Limits.PayloadTextBytes)
    {
        using var file = InputFile.Open(path);
        return NetTraceReader.Read(file, _ => { }, textBytes);
    }

    public static ListedEvent[] From(string path) => Of(Decode(path));

    public static ListedEvent[] From(byte[] trace)
    {
        using var temp = new TempFolder();
        return From(temp.Write("built.nettrace", trace));
    }

    public static ListedEvent[] Of(Profile profile)
    {
        T[] Column<T>(string table, string name) => (T[])profile.Tables.Single(each => each.Name == "events:" + table).Columns.Single(each => each.Name == name).Values;
        string[] StackOf(int node) => node == 0 ? [] : [.. StackOf(profile.Tree.Parent(node)), profile.Functions.All[profile.Tree.Frame(node)].Name];
        (int[] threads, int[] nodes, int[] payloads) = (Column<int>("rows", "thread"), Column<int>("rows", "node"), Column<int>("rows", "payload"));
        (int[] types, int[] ends, byte[] text) = (Column<int>("payloads", "type"), [0, .. Column<int>("payloads", "end")], Column<byte>("text", "bytes"));
        Dictionary<int, string[]> stacks = nodes.Distinct().ToDictionary(node => node, StackOf);
        return [.. Column<double>("rows", "timeMs").Select((timeMs, row) =>
        {
            int payload = payloads[row];
            string[] parts = Encoding.UTF8.GetString(text[ends[payload]..(ends[payload + 1] - 1)]).Split('\u001F');
            (string provider, string name) = profile.EventTypes![types[payload]];
            return new ListedEvent(provider, name, timeMs, profile.Threads[threads[row]].Id, parts[0].Replace("Activity=", ""), parts[1..], stacks[nodes[row]]);
        })];
    }
}
