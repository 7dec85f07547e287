using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

namespace Workload.Service.Data;

/// <summary>PostgreSQL if there is a connection string, and else a SQLite file that lasts as long as the service.</summary>
internal sealed class Database(string? postgres) : IDisposable
{
    private static readonly ManualResetEvent NeverSet = new(false);

    private readonly DirectoryInfo? folder = postgres is null ? Directory.CreateTempSubdirectory("orders-") : null;

    public void Configure(DbContextOptionsBuilder options)
    {
        options.UseQueryTrackingBehavior(QueryTrackingBehavior.NoTracking);
        if (folder is null)
        {
            options.UseNpgsql(postgres);
            return;
        }
        var connection = new SqliteConnection($"Data Source={Path.Combine(folder.FullName, "shop.db")}");
        // SQLite has no pg_sleep. This stands in for it, with no method of the service on the stack.
        connection.CreateFunction<int, bool>("sleep_ms", NeverSet.WaitOne);
        options.UseSqlite(connection, contextOwnsConnection: true);
    }

    public void Dispose()
    {
        SqliteConnection.ClearAllPools();
        folder?.Delete(recursive: true);
    }
}
