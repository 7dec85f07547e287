using System.Reflection;

namespace Cases.HeldOut;

internal sealed class CustomerSync : SteadyCase
{
    public override Truth Truth => new(
        "A mapper looks up properties and their attributes by reflection for every object that it copies.",
        ["ObjectMapper.Copy", "ObjectMapper.CopyAll", "CustomerSync.Run"],
        Truth.GcPressure);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        CustomerRow[] rows = [.. Enumerable.Range(1, 500).Select(id => new CustomerRow(id, $"Customer {id}", $"c{id}@example.com", "Leeds", id * 12.5m))];
        var accounts = new Dictionary<int, CrmAccount>();
        while (true)
        {
            using (Work.Time())
            {
                List<CrmAccount> page;
                using (Cause.Time())
                {
                    page = ObjectMapper.CopyAll<CrmAccount>(rows);
                }
                page.ForEach(account => accounts[account.Id] = account);
            }
        }
    }
}

internal sealed record CustomerRow(int Id, string FullName, string Email, string Town, decimal Turnover);

internal sealed class CrmAccount
{
    public int Id { get; set; }

    [MapFrom("FullName")]
    public string? Name { get; set; }

    public string? Email { get; set; }

    [MapFrom("Town")]
    public string? City { get; set; }

    [MapFrom("Turnover")]
    public decimal Revenue { get; set; }
}

[AttributeUsage(AttributeTargets.Property)]
internal sealed class MapFromAttribute(string name) : Attribute
{
    public string Name => name;
}

internal static class ObjectMapper
{
    public static List<T> CopyAll<T>(IEnumerable<object> sources) where T : new()
    {
        var targets = new List<T>();
        foreach (object source in sources)
        {
            targets.Add(Copy<T>(source));
        }
        return targets;
    }

    private static T Copy<T>(object source) where T : new()
    {
        var target = new T();
        foreach (PropertyInfo property in typeof(T).GetProperties())
        {
            string name = property.GetCustomAttribute<MapFromAttribute>()?.Name ?? property.Name;
            property.SetValue(target, source.GetType().GetProperty(name)?.GetValue(source));
        }
        return target;
    }
}
