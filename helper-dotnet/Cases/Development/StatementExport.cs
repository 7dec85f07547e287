namespace Cases.Development;

internal sealed class StatementExport : ServiceCase
{
    public override Truth Truth => new(
        "A CSV file is built by appending to a string, which copies it for every row: allocation churn.",
        ["StatementWriter.ToCsv"],
        Truth.GcPressure);

    public override Load[] Loads => [new("/statement.csv", Clients: 2, PauseMs: 5)];

    protected override void Map(WebApplication app)
    {
        Booking[] bookings = [.. Enumerable.Range(0, 1000).Select(index => new Booking(new DateOnly(2024, 1, 1).AddDays(index / 3), $"Card payment {index}", index * 1.37m))];
        app.MapGet("/statement.csv", () =>
        {
            using (Cause.Time())
            {
                return Results.Text(StatementWriter.ToCsv(bookings), "text/csv");
            }
        });
    }
}

internal sealed record Booking(DateOnly Date, string Text, decimal Amount);

internal static class StatementWriter
{
    public static string ToCsv(IEnumerable<Booking> bookings)
    {
        string csv = "date,text,amount\n";
        foreach (Booking booking in bookings)
        {
            csv += $"{booking.Date:O},{booking.Text},{booking.Amount}\n";
        }
        return csv;
    }
}
