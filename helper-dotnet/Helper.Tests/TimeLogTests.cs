using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Tests;

public class TimeLogTests
{
    private readonly record struct Item(long Time, int Place) : ITimed;

    [Theory]
    [InlineData(0, 1)]
    [InlineData(16_384, 10)]
    [InlineData(100_000, 1_000_000)]
    [InlineData(1_200_000, 5_000)]
    public void ItemsComeInOrderOfTimeAndThenOfTheFile(int count, int disorder)
    {
        var random = new Random(count);
        Item[] items = [.. Enumerable.Range(0, count).Select(place => new Item(place / 3 + random.Next(disorder), place))];
        var log = new TimeLog<Item>();
        Array.ForEach(items, item => log.Add(item));
        List<Item> read = [];
        foreach (Item item in log)
        {
            read.Add(item);
        }
        Assert.True(read.SequenceEqual(items.OrderBy(item => item.Time)));
    }
}
