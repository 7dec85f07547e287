using System.IO.Compression;
using System.Text.Json;

namespace Cases.HeldOut;

internal sealed class TelemetryUpload : SteadyCase
{
    public override Truth Truth => new(
        "Each batch is compressed with Brotli at its highest quality: heavy work in native code.",
        ["BatchPacker.Compress", "TelemetryUpload.Run"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        var random = new Random(9);
        while (true)
        {
            using (Work.Time())
            {
                VehicleFix[] fixes = [.. Enumerable.Range(0, 80).Select(van => new VehicleFix($"van-{van}", 51 + random.NextDouble(), random.NextDouble(), random.Next(110)))];
                byte[] json = JsonSerializer.SerializeToUtf8Bytes(fixes);
                byte[] packed;
                using (Cause.Time())
                {
                    packed = BatchPacker.Compress(json);
                }
                Stream.Null.Write(packed);
            }
        }
    }
}

internal sealed record VehicleFix(string Vehicle, double Latitude, double Longitude, int Speed);

internal static class BatchPacker
{
    public static byte[] Compress(byte[] json)
    {
        using var packed = new MemoryStream();
        using (var brotli = new BrotliStream(packed, CompressionLevel.SmallestSize))
        {
            brotli.Write(json);
        }
        return packed.ToArray();
    }
}
