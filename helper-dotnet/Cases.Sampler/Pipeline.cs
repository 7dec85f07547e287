using System.IO.Compression;
using System.Security.Cryptography;
using System.Text.Json;

namespace Cases.Sampler;

/// <summary>JSON, gzip and a hash: managed code, native libraries and large allocations.</summary>
internal sealed class Pipeline
{
    private readonly List<Order> orders = Order.Examples(3000);

    public void Step()
    {
        byte[] json = Serialize(orders);
        byte[] zipped = Zip(json);
        Hash(json);
        Deserialize(Unzip(zipped));
    }

    private static byte[] Serialize(List<Order> orders) => JsonSerializer.SerializeToUtf8Bytes(orders);

    private static List<Order>? Deserialize(byte[] json) => JsonSerializer.Deserialize<List<Order>>(json);

    private static byte[] Hash(byte[] bytes) => SHA256.HashData(bytes);

    private static byte[] Zip(byte[] bytes)
    {
        var output = new MemoryStream();
        using (var gzip = new GZipStream(output, CompressionLevel.Fastest))
        {
            gzip.Write(bytes);
        }
        return output.ToArray();
    }

    private static byte[] Unzip(byte[] bytes)
    {
        var output = new MemoryStream();
        using (var gzip = new GZipStream(new MemoryStream(bytes), CompressionMode.Decompress))
        {
            gzip.CopyTo(output);
        }
        return output.ToArray();
    }
}
