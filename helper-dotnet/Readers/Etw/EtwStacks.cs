using System.Runtime.InteropServices;

namespace Dotflame.Decoder.Etw;

/// <summary>A part of a stack, innermost frame first. One that was logged by its key has no addresses until the key is defined.</summary>
internal sealed class StackPart
{
    public ulong[] Addresses { get; set; } = [];
    public bool IsKeyed { get; init; }
}

/// <summary>Holds each different part once, and knows the keys that wait for their definition.</summary>
internal sealed class EtwStacks
{
    private sealed class SameAddresses : IEqualityComparer<ulong[]>
    {
        public bool Equals(ulong[]? left, ulong[]? right) => left.AsSpan().SequenceEqual(right);

        public int GetHashCode(ulong[] addresses)
        {
            var hash = default(HashCode);
            hash.AddBytes(MemoryMarshal.AsBytes(addresses.AsSpan()));
            return hash.ToHashCode();
        }
    }

    private readonly Dictionary<ulong[], StackPart> parts = new(new SameAddresses());
    private readonly Dictionary<ulong, StackPart> openKeys = [];
    private long addressCount;

    public static ulong[] ReadAddresses(ReadOnlySpan<byte> bytes, int pointerBytes) =>
        pointerBytes == 8 ? MemoryMarshal.Cast<byte, ulong>(bytes).ToArray() : Array.ConvertAll(MemoryMarshal.Cast<byte, uint>(bytes).ToArray(), address => (ulong)address);

    public StackPart Intern(ulong[] addresses)
    {
        if (!parts.TryGetValue(addresses, out StackPart? part))
        {
            Limits.Check(addressCount += addresses.Length + 8, Limits.StackAddresses, "addresses in different stacks");
            parts[addresses] = part = new StackPart { Addresses = addresses };
        }
        return part;
    }

    public StackPart Refer(ulong key) => CollectionsMarshal.GetValueRefOrAddDefault(openKeys, key, out _) ??= new StackPart { IsKeyed = true };

    /// <summary>A key is defined when it leaves the kernel's cache, and then comes to stand for another stack.</summary>
    public void Define(ulong key, ReadOnlySpan<byte> addresses, int pointerBytes)
    {
        if (openKeys.Remove(key, out StackPart? part))
        {
            part.Addresses = Intern(ReadAddresses(addresses, pointerBytes)).Addresses;
        }
    }
}
