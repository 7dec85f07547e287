using System.Net;

namespace Cases.Hosting;

/// <summary>The servers that the harness runs on loopback, so that their work is in no recording.</summary>
internal static class Dependencies
{
    /// <summary>Answers `GET /slow?ms=N` with a number, N ms later, and `GET /missing` with 404.</summary>
    public static Uri Http => new(Setting("CASES_HTTP"));

    /// <summary>Answers each line with the same line, as many milliseconds later as its first word says.</summary>
    public static IPEndPoint Lines => IPEndPoint.Parse(Setting("CASES_LINES"));

    public static string Postgres => Setting("CASES_POSTGRES");

    public static HttpClient NewHttpClient() => new(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = Http };

    private static string Setting(string name) =>
        Environment.GetEnvironmentVariable(name) ?? throw new InvalidOperationException($"{name} is not set: run this program through the harness.");
}
