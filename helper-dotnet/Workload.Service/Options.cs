namespace Workload.Service;

/// <summary>What the command line and the environment ask of the service.</summary>
internal sealed record Options(bool IsHealthy, TimeSpan Duration, Uri Supplier, string? Postgres)
{
    public const string Usage = """
        Usage: Workload.Service orders|healthy [--seconds S]
          ORDERS_SUPPLIER  the origin of an HTTP server that answers after the query's `ms` milliseconds
          ORDERS_POSTGRES  a connection string, to use PostgreSQL instead of SQLite
        """;

    /// <summary>Null if something is missing, unknown or out of range.</summary>
    public static Options? Parse(string[] args)
    {
        double seconds = args switch
        {
            [_] => 60,
            [_, "--seconds", string text] when double.TryParse(text, out double given) => given,
            _ => double.NaN,
        };
        // These are not arguments, since a recording holds its program's command line.
        string? supplier = Environment.GetEnvironmentVariable("ORDERS_SUPPLIER");
        string? postgres = Environment.GetEnvironmentVariable("ORDERS_POSTGRES");
        return seconds is > 0 and <= 86_400 && args[0] is "orders" or "healthy" && Uri.TryCreate(supplier, UriKind.Absolute, out Uri? origin)
            ? new(args[0] == "healthy", TimeSpan.FromSeconds(seconds), origin, postgres)
            : null;
    }
}
