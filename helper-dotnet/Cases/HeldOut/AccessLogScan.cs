using System.Text.RegularExpressions;

namespace Cases.HeldOut;

internal sealed class AccessLogScan : SteadyCase
{
    public override Truth Truth => new(
        "A regular expression is constructed anew for each line of the log.",
        ["AccessLogParser.Parse", "AccessLogParser.ParseBatch", "AccessLogScan.Run"],
        Truth.GcPressure);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        string[] lines = [.. Enumerable.Range(0, 200).Select(n => $"10.0.4.{n} - - [03/Mar/2024:10:15:{n % 60:00} +0000] \"GET /items/{n % 17} HTTP/1.1\" {(n % 23 == 0 ? 404 : 200)} {n * 37}")];
        var bytesByPath = new Dictionary<string, long>();
        while (true)
        {
            using (Work.Time())
            {
                List<PageHit> hits;
                using (Cause.Time())
                {
                    hits = AccessLogParser.ParseBatch(lines);
                }
                foreach (PageHit hit in hits.Where(hit => hit.Status == 200))
                {
                    bytesByPath[hit.Path] = bytesByPath.GetValueOrDefault(hit.Path) + hit.Bytes;
                }
            }
        }
    }
}

internal sealed record PageHit(string Path, int Status, int Bytes);

internal static class AccessLogParser
{
    public static List<PageHit> ParseBatch(string[] lines)
    {
        var hits = new List<PageHit>(lines.Length);
        foreach (string line in lines)
        {
            if (Parse(line) is PageHit hit)
            {
                hits.Add(hit);
            }
        }
        return hits;
    }

    private static PageHit? Parse(string line)
    {
        var format = new Regex(@"^(?<ip>\d{1,3}(?:\.\d{1,3}){3}) \S+ \S+ \[[^\]]+\] ""(?:GET|POST|PUT|DELETE) (?<path>\S+) HTTP/[\d.]+"" (?<status>\d{3}) (?<bytes>\d+)$", RegexOptions.IgnoreCase);
        Match match = format.Match(line);
        return match.Success ? new PageHit(match.Groups["path"].Value, int.Parse(match.Groups["status"].Value), int.Parse(match.Groups["bytes"].Value)) : null;
    }
}
