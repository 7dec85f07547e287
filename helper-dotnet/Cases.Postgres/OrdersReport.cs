using Microsoft.EntityFrameworkCore;

namespace Cases.Regression;

internal sealed class OrdersReport : ServiceCase
{
    public override Truth Truth => new("Each request blocks on a synchronous SQL query of 20 ms.", ["SalesReport.Build"]);

    public override Load[] Loads => [new("/report", Clients: 4)];

    protected override void AddServices(IServiceCollection services) => services
        .AddDbContext<SalesDb>(options => options.UseNpgsql(Dependencies.Postgres))
        .AddScoped<SalesReport>();

    protected override void Map(WebApplication app) => app.MapGet("/report", (SalesReport report) => report.Build());
}

internal sealed class SalesDb(DbContextOptions<SalesDb> options) : DbContext(options);

internal sealed class SalesReport(SalesDb db)
{
    public int Build() => db.Database.ExecuteSqlRaw("select pg_sleep(0.02)");
}
