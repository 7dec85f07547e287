using System.Diagnostics;

namespace Calls;

/// <summary>The program's own activities, outside a request and inside one.</summary>
internal static partial class Jobs
{
    private static readonly ActivitySource Source = new("Shop.Jobs");

    public static async Task RunAsync(string address, HttpClient client, string? connection)
    {
        for (int job = 0; job < 3; job++)
        {
            using Activity? activity = Source.StartActivity("restock")?.SetTag("password", Program.Secret);
            var queries = new List<Task>();
            AddQueries(queries, connection);
            await Task.WhenAll(queries);
            await PriceAsync();
            await client.GetStringAsync($"{address}/orders/{job}");
            activity?.SetStatus(job == 2 ? ActivityStatusCode.Error : ActivityStatusCode.Ok, Program.Secret);
        }
    }

    public static async Task PriceAsync()
    {
        using Activity? activity = Source.StartActivity($"price?key={Program.Secret}");
        await Task.Delay(10);
    }

    static partial void AddQueries(List<Task> queries, string? connection);
}
