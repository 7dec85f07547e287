using System.Text.Json.Nodes;

namespace Cases.Regression;

internal sealed class Rethrow : ScriptedCase
{
    private readonly Dictionary<string, int> caught = [];
    private int raised;

    public override Truth Truth => new("Fetch throws 1,000 exceptions, and five awaits throw each of them again.", ["Rethrow.Fetch"]);

    protected override void Run()
    {
        AppDomain.CurrentDomain.FirstChanceException += (_, first) => Interlocked.Add(ref raised, first.Exception is TimeoutException ? 1 : 0);
        PlaceOrders().Wait();
    }

    protected override JsonObject Facts() => new()
    {
        ["thrown"] = caught.Values.Sum(),
        ["rethrown"] = raised - caught.Values.Sum(),
        ["messages"] = new JsonObject(caught.Select(pair => KeyValuePair.Create(pair.Key, (JsonNode?)pair.Value))),
    };

    private async Task PlaceOrders()
    {
        for (int order = 0; order < 1000; order++)
        {
            try
            {
                await Checkout(order);
            }
            catch (TimeoutException error)
            {
                caught[error.Message] = caught.GetValueOrDefault(error.Message) + 1;
            }
        }
    }

    private static async Task Checkout(int order) => await Price(order);

    private static async Task Price(int order) => await Lookup(order);

    private static async Task Lookup(int order) => await Call(order);

    private static async Task Call(int order) => await Fetch(order);

    private static async Task Fetch(int order)
    {
        await Task.Yield();
        throw new TimeoutException(order % 4 == 0 ? "stock service" : "price service");
    }
}
