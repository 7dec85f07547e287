using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Gives all who wait for one object in one way the same resource.</summary>
internal sealed class Resources
{
    private readonly Dictionary<(WaitKind, ulong, string), Resource> known = [];

    public IEnumerable<Resource> All => known.Values;

    /// <summary><paramref name="holders"/> is asked only the first time.</summary>
    public Resource Of(WaitKind kind, IClrValue target, Func<IEnumerable<Party?>>? holders = null, string way = "")
    {
        if (!known.TryGetValue((kind, target.Address, way), out Resource? resource))
        {
            known[(kind, target.Address, way)] = resource = new Resource(kind, target) { Holders = [.. holders?.Invoke().OfType<Party>() ?? []] };
        }
        return resource;
    }

    public Resource? Find(WaitKind kind, IClrValue? target) => known.GetValueOrDefault((kind, target?.Address ?? 0, ""));
}
