using System.Text.Json;
using System.Text.Json.Serialization;

namespace Cases.Development;

internal sealed class EventOutbox : SteadyCase
{
    public override Truth Truth => new(
        "New serializer options with a new converter are made for each message, so its metadata is built again each time.",
        ["EventSerializer.Serialize", "EventOutbox.Run"],
        [.. Truth.GcPressure, "JIT", "compil"]);

    protected override TimeSpan LongestWarmUp => TimeSpan.FromSeconds(4);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        for (long number = 0; ; number++)
        {
            using (Work.Time())
            {
                var shipped = new ParcelEvent(number, ParcelState.Shipped, DateTime.UtcNow, new Destination("1 High Street", "Leeds"), [new ParcelItem("A-17", 2)]);
                byte[] message;
                using (Cause.Time())
                {
                    message = EventSerializer.Serialize(shipped);
                }
                Stream.Null.Write(message);
            }
        }
    }
}

internal enum ParcelState
{
    Packed,
    Shipped,
}

internal sealed record Destination(string Street, string City);

internal sealed record ParcelItem(string Article, int Count);

internal sealed record ParcelEvent(long Number, ParcelState State, DateTime Time, Destination Destination, List<ParcelItem> Items);

internal static class EventSerializer
{
    public static byte[] Serialize(ParcelEvent message)
    {
        var options = new JsonSerializerOptions { PropertyNamingPolicy = JsonNamingPolicy.CamelCase, Converters = { new JsonStringEnumConverter() } };
        return JsonSerializer.SerializeToUtf8Bytes(message, options);
    }
}
