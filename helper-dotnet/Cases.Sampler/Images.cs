using SixLabors.ImageSharp;
using SixLabors.ImageSharp.Formats.Png;
using SixLabors.ImageSharp.PixelFormats;
using SixLabors.ImageSharp.Processing;

namespace Cases.Sampler;

/// <summary>Resizes, filters and encodes with ImageSharp: vector loops, generics and parallel rows.</summary>
internal sealed class Images
{
    private readonly Image<Rgba32> original = new(1200, 800);

    public Images()
    {
        var random = new Random(1);
        for (int y = 0; y < original.Height; y++)
        {
            for (int x = 0; x < original.Width; x++)
            {
                original[x, y] = new Rgba32((byte)x, (byte)y, (byte)((x ^ y) + random.Next(32)));
            }
        }
    }

    public void Step()
    {
        using Image<Rgba32> small = original.Clone(image => image.Resize(480, 320).GaussianBlur(2).Sepia());
        small.SaveAsJpeg(Stream.Null);
        // At the usual level one method would take most of the time.
        small.SaveAsPng(Stream.Null, new PngEncoder { CompressionLevel = PngCompressionLevel.BestSpeed });
    }
}
