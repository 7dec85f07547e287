using System.Text;

namespace Dotflame.Decoder.NetTrace.Spans;

/// <summary>Names the spans. Where a kind has too many names, the rarest are gathered under one.</summary>
internal sealed class SpanNaming(SpanTexts texts)
{
    private sealed class Name(SpanKind kind, string text)
    {
        public SpanKind Kind { get; } = kind;
        public string Text { get; } = text;
        public int Count { get; set; }
        public bool IsTemplate { get; set; }
        public int Index { get; set; }
    }

    private const int MostShapes = 100_000;
    private const string UnknownStatement = "(statement not recorded)";
    private static readonly string[] Others = ["(other routes)", "(other addresses)", "(other statements)", "(other activities)"];

    /// <summary>Routing ignores case.</summary>
    private readonly Dictionary<string, Name> routes = new(StringComparer.OrdinalIgnoreCase);
    private readonly Dictionary<(SpanKind, int Text, int Detail), Name> known = [];
    private readonly Dictionary<string, string> routeOfShape = [];
    private readonly HashSet<string> unrouted = [];
    private (string Text, string[] Segments)[] templates = [];

    public int GatheredCount { get; private set; }
    public bool LacksStatements { get; private set; }

    /// <summary>Fills <paramref name="list"/>, and returns each row's index in it.</summary>
    public int[] NameAll(SpanRow[] rows, int[] kept, List<string> list)
    {
        templates = [.. kept.Where(row => rows[row].Start.Source == SpanSource.Hosting).Select(row => rows[row].Detail).Where(text => text != SpanEvent.NoText).Distinct()
            .Take(Limits.Routes).Select(text => (texts[text], texts[text].Split('/')))];
        unrouted.UnionWith(kept.Where(row => rows[row] is { Kind: SpanKind.Request, HttpStatus: 404, Detail: SpanEvent.NoText } && templates.Length > 0).Select(row => ShapeOf(rows[row])));
        Name[] names = Array.ConvertAll(kept, row => NameOf(rows[row]));
        Array.ForEach(names, name => name.Count++);
        foreach (IGrouping<SpanKind, Name> kind in names.Distinct().GroupBy(name => name.Kind))
        {
            int limit = kind.Key == SpanKind.Request ? Limits.Routes : Limits.CallNames;
            int first = list.Count;
            foreach (Name name in kind.OrderByDescending(name => name.IsTemplate).ThenByDescending(name => name.Count))
            {
                if (list.Count - first <= limit)
                {
                    list.Add(list.Count - first < limit ? name.Text : Others[(int)kind.Key]);
                }
                name.Index = list.Count - 1;
                GatheredCount += list.Count - first > limit ? name.Count : 0;
            }
        }
        return Array.ConvertAll(names, name => name.Index);
    }

    private Name NameOf(in SpanRow row)
    {
        bool isRoute = row.Start.Source == SpanSource.Hosting;
        // Routing answers a wrong method or content type from an endpoint of its own, which takes no values.
        if (isRoute && (row.Detail == SpanEvent.NoText || row.HttpStatus is 405 or 415))
        {
            return Route($"{texts[row.Start.Text]} {RouteWithoutTemplate(row)}");
        }
        (SpanKind, int, int) key = (row.Kind, row.Start.Text, row.Detail);
        if (!known.TryGetValue(key, out Name? name))
        {
            LacksStatements |= row.Start.Text == SpanEvent.NoText;
            string text = row.Start.Text == SpanEvent.NoText ? UnknownStatement : texts[row.Start.Text];
            known[key] = name = isRoute ? Route($"{text} {texts[row.Detail]}")
                : row.Kind == SpanKind.Request ? Route(text)
                : new Name(row.Kind, row.Detail == SpanEvent.NoText ? text : $"{texts[row.Detail]} {text}");
            name.IsTemplate = isRoute;
        }
        return name;
    }

    private string ShapeOf(in SpanRow row) => UrlPaths.GroupIds(Encoding.UTF8.GetString(texts.Path(row.Start.Path)));

    private string RouteWithoutTemplate(in SpanRow row)
    {
        string shape = ShapeOf(row);
        if (row.HttpStatus is 404 or 0 && unrouted.Contains(shape))
        {
            return "(no route)";
        }
        // A request may have been answered before routing, or routed while that was not recorded.
        return routeOfShape.GetValueOrDefault(shape) ?? (routeOfShape.Count < MostShapes ? routeOfShape[shape] = FindTemplate(shape.Split('/')) ?? shape : shape);
    }

    /// <summary>As in routing, a literal wins over a parameter. Where two fit equally, only their constraints could tell.</summary>
    private string? FindTemplate(string[] segments) => templates
        .Where(template => template.Segments.Length == segments.Length
            && template.Segments.Zip(segments).All(pair => pair.First.Contains('{') || UrlPaths.GroupIds(pair.First).AsSpan(1).Equals(pair.Second, StringComparison.OrdinalIgnoreCase)))
        .GroupBy(template => template.Segments.Count(segment => segment.Contains('{')))
        .MinBy(alike => alike.Key)?.ToArray() is [var only] ? only.Text : null;

    private Name Route(string text) => routes.GetValueOrDefault(text) ?? (routes[text] = new Name(SpanKind.Request, text));
}
