using Dotflame.Decoder.Lines;

namespace Dotflame.Decoder.Heap;

/// <summary>What a program's memory tells of its heap, and its events do not. Our .gcdump stores it as JSON, so its names must not change.</summary>
internal sealed record HeapDetails(List<HeapField> Fields, Dictionary<string, SourcePlace> Places, HeapFacts Facts)
{
    public MemoryLedger? Memory { get; init; }
}

/// <summary>`Namespace.Type.field`. For a delegate's target it is the method that is called, with the signature `()`.</summary>
internal sealed record HeapField(string Name, string Module, string Signature = "");

internal sealed record SourcePlace(SourceFile File, int Line, int EndLine);

/// <summary><paramref name="Makers"/> has the user's types that only one method makes.</summary>
internal sealed record HeapFacts(List<Pin> Pins, List<Undisposed> Undisposed, Dictionary<string, string>? Makers = null);

/// <summary>Pinned objects of one type, the field that has their handles, and the free space that they keep from being closed.</summary>
internal sealed record Pin(string Type, string? Field, int Count, long FreeBytes);

/// <summary>Objects, alive or not, whose finalizer has yet to run. <paramref name="MadeIn"/> is the only method of the user's that makes them.</summary>
/// <param name="HasHandle">Whether a field could hold a native address.</param>
internal sealed record Undisposed(string Type, int Count, string? MadeIn, bool? HasHandle = null);
