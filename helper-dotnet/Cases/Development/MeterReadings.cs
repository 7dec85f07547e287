namespace Cases.Development;

internal sealed class MeterReadings : SteadyCase
{
    public override Truth Truth => new(
        "A third of the readings are missing, and each is recognized by catching a FormatException.",
        ["ReadingParser.ParseOrNull", "ReadingParser.ParseAll"],
        Truth.GcPressure);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        string[] cells = [.. Enumerable.Range(0, 600).Select(index => index % 3 == 0 ? "n/a" : $"{index * 0.25}")];
        for (long batch = 0; ; batch++)
        {
            using (Work.Time())
            {
                List<double> readings;
                using (Cause.Time())
                {
                    readings = ReadingParser.ParseAll(cells);
                }
                TextWriter.Null.WriteLine($"{batch}: mean {readings.Average()}, peak {readings.Max()}");
            }
        }
    }
}

internal static class ReadingParser
{
    public static List<double> ParseAll(string[] cells)
    {
        var readings = new List<double>(cells.Length);
        foreach (string cell in cells)
        {
            if (ParseOrNull(cell) is double reading)
            {
                readings.Add(reading);
            }
        }
        return readings;
    }

    private static double? ParseOrNull(string cell)
    {
        try
        {
            return double.Parse(cell);
        }
        catch (FormatException)
        {
            return null;
        }
    }
}
