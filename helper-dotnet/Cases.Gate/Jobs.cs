using System.IO.Compression;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using System.Text.Json;
using System.Text.RegularExpressions;
using Cases.Sampler;
using Microsoft.EntityFrameworkCore;
using SixLabors.ImageSharp;
using SixLabors.ImageSharp.PixelFormats;
using SixLabors.ImageSharp.Processing;

namespace Cases.Gate;

/// <summary>A fixed amount of work, with one fault that its fixed build lacks.</summary>
internal abstract class Job(int steps)
{
    public int Steps => steps;

    public abstract void Step(int number);

    /// <summary>A stage that the build which is slower by computing repeats.</summary>
    public abstract void Extra();
}

/// <summary>Change detection under SaveChanges in a loop.</summary>
internal sealed class Importer : Job
{
    private readonly Catalog catalog = new();
    private readonly bool isFixed;

    public Importer(bool isFixed) : base(3000)
    {
        this.isFixed = isFixed;
        catalog.Database.OpenConnection();
        catalog.Database.EnsureCreated();
    }

    public override void Step(int number)
    {
        catalog.Add(new Product { Name = "p" + number, Price = number, Stock = number % 7, Category = "c" + (number % 20) });
        catalog.SaveChanges();
        if (isFixed)
        {
            catalog.ChangeTracker.Clear();
        }
    }

    public override void Extra() => CountPending();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private int CountPending() => catalog.ChangeTracker.Entries().Count(entry => entry.State != EntityState.Unchanged) + 1;

    public sealed class Product
    {
        public int Id { get; set; }
        public required string Name { get; set; }
        public double Price { get; set; }
        public int Stock { get; set; }
        public required string Category { get; set; }
    }

    private sealed class Catalog : DbContext
    {
        public DbSet<Product> Products => Set<Product>();

        protected override void OnConfiguring(DbContextOptionsBuilder options) => options.UseSqlite("Data Source=:memory:");
    }
}

/// <summary>JSON, gzip and a hash. The fix compresses less thoroughly.</summary>
internal sealed class Pipeline(bool isFixed) : Job(50)
{
    private readonly List<Order> orders = Order.Examples(3000);
    private byte[] json = [];

    public override void Step(int number)
    {
        json = JsonSerializer.SerializeToUtf8Bytes(orders);
        SHA256.HashData(Zip());
        JsonSerializer.Deserialize<List<Order>>(json);
    }

    public override void Extra() => Zip();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private byte[] Zip()
    {
        var output = new MemoryStream();
        using (var gzip = new GZipStream(output, isFixed ? CompressionLevel.Fastest : CompressionLevel.Optimal))
        {
            gzip.Write(json);
        }
        return output.ToArray();
    }
}

/// <summary>ImageSharp, on all cores. The fix blurs the small picture and not the large one.</summary>
internal sealed class Thumbnails(bool isFixed) : Job(30)
{
    private readonly Image<Rgba32> original = Image.LoadPixelData<Rgba32>(RandomNumberGenerator.GetBytes(1200 * 800 * 4), 1200, 800);
    private Image<Rgba32>? small;

    public override void Step(int number)
    {
        small?.Dispose();
        small = original.Clone(image => _ = isFixed ? image.Resize(480, 320).GaussianBlur(1) : image.GaussianBlur(2.5f).Resize(480, 320));
        Encode();
    }

    public override void Extra() => Encode();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Encode()
    {
        using var output = new MemoryStream();
        small.SaveAsPng(output);
    }
}

/// <summary>Builds a regular expression for every line, unless it is fixed.</summary>
internal sealed class LogScan(bool isFixed) : Job(400)
{
    private const string Pattern = @"^(?<ip>[\d.]+) ""(?<verb>\w+) (?<path>\S+)"" (?<status>\d+)$";
    private readonly Regex kept = new(Pattern);
    private readonly Dictionary<string, int> hits = [];

    public override void Step(int number)
    {
        for (int line = 0; line < 1000; line++)
        {
            string path = Parse($"10.0.{number % 250}.{line % 250} \"GET /items/{number * line % 3000}\" 200");
            hits[path] = hits.GetValueOrDefault(path) + 1;
        }
        Rank();
    }

    public override void Extra() => Rank();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private string Parse(string line) => (isFixed ? kept : new Regex(Pattern)).Match(line).Groups["path"].Value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private int Rank() => hits.OrderByDescending(hit => hit.Value).ThenBy(hit => hit.Key).ToList().Count;
}

/// <summary>One hot call and nothing beside it, so that no other method shows how fast the machine was. The fix uses two threads.</summary>
internal sealed class Passwords(bool isFixed) : Job(60)
{
    public override void Step(int number) =>
        Parallel.For(0, 8, new ParallelOptions { MaxDegreeOfParallelism = isFixed ? 2 : 1 }, _ => Derive());

    public override void Extra() => Derive();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Derive() => Rfc2898DeriveBytes.Pbkdf2("a password", new byte[16], 20_000, HashAlgorithmName.SHA256, 32).Length;
}
