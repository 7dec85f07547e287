using System.Data.Common;
using Microsoft.AspNetCore.Builder;
using Microsoft.EntityFrameworkCore;
using Microsoft.Extensions.DependencyInjection;
using Npgsql;

namespace Calls;

internal static partial class Program
{
    public static async Task QueryAsync(string connectionString, string sql)
    {
        await using var connection = new NpgsqlConnection(connectionString);
        await connection.OpenAsync();
        await using var command = new NpgsqlCommand(sql, connection) { Parameters = { new() { Value = Secret } } };
        await using NpgsqlDataReader reader = await command.ExecuteReaderAsync();
        await reader.ReadAsync();
    }

    static partial void AddLibraries(WebApplicationBuilder builder)
    {
        builder.Services.AddGrpc();
        builder.Services.AddDbContext<DbContext>(options => options.UseNpgsql(builder.Configuration["ConnectionStrings:Shop"]).EnableSensitiveDataLogging());
    }

    static partial void MapLibraries(WebApplication app)
    {
        string shop = app.Configuration["ConnectionStrings:Shop"]!;
        app.MapGet("/ef", async (DbContext db) =>
        {
            for (int row = 0; row < 3; row++)
            {
                await db.Database.SqlQuery<string>($"SELECT {Secret} AS \"Value\" FROM pg_sleep(0.01)").ToListAsync();
            }
        });
        app.MapGet("/ef-sync", (DbContext db) => db.Database.ExecuteSqlRaw($"SELECT '{Secret}', pg_sleep(0.01)"));
        app.MapGet("/ef-failed", (DbContext db) => db.Database.ExecuteSqlAsync($"SELECT {Secret}::int"));
        app.MapGet("/ef-cancelled", async (DbContext db) =>
        {
            await db.Database.OpenConnectionAsync();
            using var cancellation = new CancellationTokenSource();
            Task sleep = db.Database.ExecuteSqlRawAsync("SELECT pg_sleep(30)", cancellation.Token);
            cancellation.CancelAfter(500);
            await sleep;
        });
        app.MapGet("/npgsql", () => Task.WhenAll(QueryAsync(shop, "SELECT $1 AS slow, pg_sleep(0.2)"), QueryAsync(shop, "SELECT $1 AS quick, pg_sleep(0.1)")));
        app.MapGet("/npgsql-rows", async () =>
        {
            await using var connection = new NpgsqlConnection(shop);
            await connection.OpenAsync();
            await using var command = new NpgsqlCommand("SELECT repeat('x', 20000), pg_sleep(0.05) FROM generate_series(1, 6)", connection);
            await using NpgsqlDataReader reader = await command.ExecuteReaderAsync();
            while (await reader.ReadAsync())
            {
            }
        });
        app.MapGet("/npgsql-failed", () => QueryAsync(shop, "SELECT $1::int AS wrong"));
        app.MapGet("/sqlclient", async () =>
        {
            string closed = $"Server=127.0.0.1;Password={Secret}";
            await FailAsync(new Microsoft.Data.SqlClient.SqlCommand($"SELECT Newer = '{Secret}'", new(closed)));
#pragma warning disable CS0618 // The older package is what is tested.
            await FailAsync(new System.Data.SqlClient.SqlCommand($"SELECT Older = '{Secret}'", new(closed)));
#pragma warning restore CS0618
        });
        Visit("/ef", "/ef-sync", "/ef-failed", "/ef-cancelled", "/npgsql", "/npgsql-rows", "/npgsql-failed", "/sqlclient");
        MapGrpc(app);
    }

    /// <summary>Its connection is never opened, so it fails without a server.</summary>
    private static async Task FailAsync(DbCommand command)
    {
        try
        {
            await command.ExecuteReaderAsync();
        }
        catch (InvalidOperationException)
        {
        }
    }
}

internal static partial class Jobs
{
    static partial void AddQueries(List<Task> queries, string? connection) => queries.Add(Program.QueryAsync(connection!, "SELECT $1 AS stock, pg_sleep(0.01)"));
}
