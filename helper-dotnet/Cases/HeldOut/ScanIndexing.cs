namespace Cases.HeldOut;

internal sealed class ScanIndexing : SteadyCase
{
    public override Truth Truth => new(
        "A full garbage collection is forced after every page, with a large index alive.",
        ["PageIndexer.ReleaseMemory", "ScanIndexing.Run"],
        [.. Truth.GcPressure, "pause", "induced"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        var indexer = new PageIndexer(pages: 100_000);
        var random = new Random(3);
        for (int page = 0; ; page = (page + 1) % 100_000)
        {
            using (Work.Time())
            {
                byte[] pixels = new byte[32_000];
                random.NextBytes(pixels);
                indexer.Index(page, pixels);
                using (Cause.Time())
                {
                    PageIndexer.ReleaseMemory();
                }
            }
        }
    }
}

internal sealed record ScannedPage(string File, double InkShare);

internal sealed class PageIndexer(int pages)
{
    private readonly Dictionary<int, ScannedPage> index = Enumerable.Range(0, pages).ToDictionary(page => page, page => new ScannedPage($"scan-{page}.tif", 0));

    public static void ReleaseMemory()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    public void Index(int page, byte[] pixels) =>
        index[page] = index[page] with { InkShare = pixels.Count(pixel => pixel < 128) / (double)pixels.Length };
}
