using System.Xml.Linq;

namespace Cases.HeldOut;

internal sealed class StorefrontTexts : ServiceCase
{
    public override Truth Truth => new(
        "The whole XML file of translations is parsed again on every request, to look up one text.",
        ["Translations.Get", "Translations.Load", "StorefrontTexts.Map"],
        Truth.GcPressure);

    public override Load[] Loads => [new("/welcome/Ada", Clients: 2), new("/health", Clients: 1, PauseMs: 200)];

    protected override void Map(WebApplication app)
    {
        IEnumerable<XElement> texts = Enumerable.Range(0, 3000).Select(n => new XElement("data", new XAttribute("name", $"text.{n}"), new XElement("value", $"Willkommen im Laden Nummer {n}")));
        var translations = new Translations(new XElement("root", texts).ToString());
        app.MapGet("/health", () => "ok");
        app.MapGet("/welcome/{name}", (string name) =>
        {
            string greeting;
            using (Cause.Time())
            {
                greeting = translations.Get("text.120");
            }
            return new { Title = $"{greeting}, {name}", Date = DateTime.UtcNow };
        });
    }
}

internal sealed class Translations(string xml)
{
    public string Get(string key) => Load().GetValueOrDefault(key, key);

    private Dictionary<string, string> Load() =>
        XDocument.Parse(xml).Descendants("data").ToDictionary(data => (string)data.Attribute("name")!, data => data.Value);
}
