using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Dotflame.Decoder.Dumps;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Stacks;

/// <summary>Names locks, semaphores, channels and completion sources by a field that holds them, as in `Ledger._accountsLock`.</summary>
internal static partial class ResourceNames
{
    public static void Give(IEnumerable<Resource> resources, HeapCursor cursor, Lazy<ILookup<string?, (ClrField Field, ClrObject Value)>> statics)
    {
        // Names cost a second walk of the heap, which idle consumers alone are not worth.
        if (!resources.Any(resource => resource.Kind is WaitKind.Lock or WaitKind.FullChannel or WaitKind.ReaderWriterLock or WaitKind.Callback
            || resource.InferredFrom.Count > 0 || (resource.Target.Get("m_asyncHead") ?? resource.Target.Get("_task")) is not null))
        {
            return;
        }
        // A class may keep only one end of a channel.
        ILookup<ulong, Resource> byAddress = resources.Where(resource => resource.Kind is not (WaitKind.Thread or WaitKind.Context))
            .SelectMany(resource => new[] { resource.Target, resource.Target.Get("<Reader>k__BackingField"), resource.Target.Get("<Writer>k__BackingField") }, (resource, part) => (resource, part))
            .Where(each => each.part is not null).ToLookup(each => each.part!.Address, each => each.resource);
        Dictionary<ulong, int> ranks = [];
        Dictionary<ClrField, (string? Name, int Rank)> names = [];
        void Offer(ulong address, ClrField field)
        {
            (string? name, int rank) = names.TryGetValue(field, out var known) ? known : names[field] = NameOf(field);
            foreach (Resource resource in name is null ? [] : byAddress[address].Where(resource => rank > ranks.GetValueOrDefault(resource.Target!.Address)).ToArray())
            {
                (resource.Name, ranks[resource.Target!.Address]) = (name, rank);
            }
        }
        (ulong lowest, ulong highest) = (byAddress.Min(each => each.Key), byAddress.Max(each => each.Key));
        for (cursor.Reset(); NextHolder(cursor, lowest, highest, byAddress);)
        {
            foreach (ClrInstanceField field in cursor.Type.Type.Fields.Where(field => field.IsObjectReference))
            {
                Offer(cursor.PointerAt(field.GetAddress(cursor.Address)), field);
            }
        }
        foreach ((ClrField field, ClrObject value) in statics.Value.SelectMany(each => each).Where(each => byAddress.Contains(each.Value)))
        {
            Offer(value, field);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static bool NextHolder(HeapCursor cursor, ulong lowest, ulong highest, ILookup<ulong, Resource> wanted)
    {
        while (cursor.MoveNext())
        {
            foreach (uint offset in cursor.Type.ItemBytes == 0 ? cursor.Type.Offsets : [])
            {
                ulong address = cursor.PointerAt(cursor.Address + offset);
                if (address - lowest <= highest - lowest && wanted.Contains(address))
                {
                    return true;
                }
            }
        }
        return false;
    }

    /// <summary>A field of the program's is best, then one of its variables, and then a field in which a library keeps a lock of its own.</summary>
    private static (string? Name, int Rank) NameOf(ClrField field)
    {
        string type = field.ContainingType.Name ?? "", name = GeneratedField().Replace(field.Name ?? "", "$1");
        bool isLibrary = type.StartsWith("System.") || type.StartsWith("Microsoft.");
        return name.StartsWith('<') || Container().IsMatch(type) ? default
            : type.Contains("+<") ? isLibrary ? default : (name, 2)
            : ($"{FrameNames.WithoutArguments(type).Split('.', '+')[^1]}.{name}", isLibrary ? 1 : field is ClrInstanceField ? 3 : 4);
    }

    /// <summary>Of a property, a primary constructor's parameter, or a variable that outlives an await.</summary>
    [GeneratedRegex(@"^<(\w+)>.*")]
    private static partial Regex GeneratedField();

    /// <summary>Their fields say nothing of what is in them.</summary>
    [GeneratedRegex(@"^System\.(Collections\.|Threading\.|Runtime\.|Action|Func|Delegate|Tuple|Lazy<|EventHandler)")]
    private static partial Regex Container();
}
