using System.Buffers;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;

namespace Cases.Remedies;

internal sealed class RegexPerCall : Worker
{
    private const string Pattern = @"^(?<area>[A-Z]{1,2})\d{1,2} ?\d[A-Z]{2}$";
    private static readonly Regex Kept = new(Pattern, RegexOptions.Compiled);

    public override Truth Truth => new("A regular expression is compiled for each call.", ["RegexPerCall.IsPostcode"]);

    protected override void Step(int number) => Remedy.Compute(IsPostcode($"AB{number % 99} 1CD") ? 20_000 : 0);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool IsPostcode(string text)
    {
        Regex postcode = Remedy.IsFollowed ? Kept : new Regex(Pattern, RegexOptions.Compiled);
        return postcode.IsMatch(text);
    }
}

internal sealed class OptionsPerCall : Worker
{
    private static readonly JsonSerializerOptions Kept = NewOptions();

    public override Truth Truth => new("Serializer metadata is built for each message.", ["OptionsPerCall.Encode"]);

    protected override void Step(int number) => Remedy.Compute(Encode(new(number, DayOfWeek.Monday, ["a", "b"])).Length);

    private static string Encode(Delivery delivery) => JsonSerializer.Serialize(delivery, Remedy.IsFollowed ? Kept : NewOptions());

    private static JsonSerializerOptions NewOptions() => new() { Converters = { new JsonStringEnumConverter() } };

    private sealed record Delivery(int Id, DayOfWeek Day, string[] Items);
}

internal sealed class ParseByCatch : Worker
{
    public override Truth Truth => new("Half of the fields are told from numbers by an exception.", ["ParseByCatch.ReadAmount"]);

    protected override void Step(int number) => Remedy.Compute(100 + ReadAmount(number % 2 == 0 ? "12" : "n/a"));

    private static int ReadAmount(string text)
    {
        try
        {
            return !Remedy.IsFollowed ? int.Parse(text, CultureInfo.InvariantCulture) : int.TryParse(text, out int amount) ? amount : 0;
        }
        catch (FormatException)
        {
            return 0;
        }
    }
}

internal sealed class AppendToString : Worker
{
    public override Truth Truth => new("A text is copied for each line that is added.", ["AppendToString.Render"]);

    protected override void Step(int number) => Remedy.Compute(Render(number).Length);

    private static string Render(int number)
    {
        (string text, var builder) = ("", new StringBuilder());
        for (int line = 0; line < 1000; line++)
        {
            if (Remedy.IsFollowed)
            {
                builder.Append(CultureInfo.InvariantCulture, $"{number};{line};in stock\n");
            }
            else
            {
                text += number + ";" + line + ";" + "in stock" + Environment.NewLine;
            }
        }
        return text + builder;
    }
}

/// <summary>The runtime has to mark this at every full collection.</summary>
internal abstract class WithLiveHeap : Worker
{
    protected override void Run()
    {
        Dictionary<int, string> index = Enumerable.Range(0, 200_000).ToDictionary(id => id, id => $"entry {id}");
        base.Run();
        GC.KeepAlive(index);
    }
}

internal sealed class LargeArrays : WithLiveHeap
{
    private const int Bytes = 2_000_000;
    private byte[] latest = [];

    public override Truth Truth => new("Each frame gets a new array on the large object heap.", ["LargeArrays.Step"]);

    protected override void Step(int number)
    {
        latest = Remedy.IsFollowed ? ArrayPool<byte>.Shared.Rent(Bytes) : new byte[Bytes];
        latest[number] = (byte)Remedy.Compute(10_000);
        if (Remedy.IsFollowed)
        {
            ArrayPool<byte>.Shared.Return(latest);
        }
    }
}

internal sealed class ForcedCollections : WithLiveHeap
{
    public override Truth Truth => new("A full collection is forced after each step.", ["ForcedCollections.Step"]);

    protected override void Step(int number)
    {
        // Collections without a break would keep every other thread from running, also the one that ends the program.
        Thread.Sleep(1);
        if (!Remedy.IsFollowed)
        {
            GC.Collect();
        }
    }
}

internal sealed class Survivors : Worker
{
    private readonly int[]?[] window = new int[100_000][];

    public override Truth Truth => new("Each reading gets a new buffer, which outlives a collection.", ["Survivors.Step"]);

    protected override void Step(int number)
    {
        for (int slot = number % 100 * 1000, end = slot + 1000; slot < end; slot++)
        {
            (window[slot] = (Remedy.IsFollowed ? window[slot] : null) ?? new int[100])[0] = number;
        }
    }
}

internal sealed class LogEachItem : Worker
{
    private readonly ILogger logger = LoggerFactory.Create(logging => logging.AddConsole()).CreateLogger<LogEachItem>();

    public override Truth Truth => new("Each item is logged.", ["LogEachItem.Step"]);

    protected override void Step(int number)
    {
        for (int item = 0; item < 100; item++)
        {
            double price = Remedy.Compute(100);
            if (!Remedy.IsFollowed || item == 0)
            {
                logger.LogInformation("Item {Item} of batch {Batch} costs {Price}", item, number, price);
            }
        }
    }
}
