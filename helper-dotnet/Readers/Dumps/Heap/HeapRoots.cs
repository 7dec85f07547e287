using System.Runtime.InteropServices;
using Dotflame.Decoder.Heap;
using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Finds and names all that keeps objects alive.</summary>
internal static class HeapRoots
{
    private const ulong MostFrameBytes = 1 << 16;

    public static RootNodes Read(ClrRuntime runtime, ObjectIndex objects, IEnumerable<ClrType> types, CodePlaces places)
    {
        var roots = new RootNodes(objects.Count);
        // The statics of a load context that can unload live only as long as it does.
        foreach ((ClrField field, ulong value, bool isPerThread) in StaticFields.Read(runtime, types).Where(each => !each.Field.ContainingType.IsCollectible))
        {
            string[] path = RootNodes.Static(FieldNames.Of(field), isPerThread);
            roots.Hold(objects.At(value), path);
            places.Add(path[^1], field);
        }
        foreach (ClrHandle handle in runtime.EnumerateHandles())
        {
            if (handle.HandleKind == ClrHandleKind.Dependent)
            {
                roots.Depend(objects.At(handle.Object), objects.At(handle.Dependent));
            }
            else if (handle.IsStrong)
            {
                // The runtime keeps statics in arrays of its own, and of some no name can be read.
                bool hasStatics = handle.Object.Type?.Name == "System.Object[]" && runtime.Heap.GetSegmentByAddress(handle.Object)?.Kind == GCSegmentKind.Pinned;
                roots.Hold(objects.At(handle.Object), RootNodes.Other(hasStatics ? "unnamed statics"
                    : handle.HandleKind == ClrHandleKind.RefCounted ? "COM/WinRT Objects" : handle.IsPinned ? "pinning Handles" : "strong Handles"));
            }
        }
        foreach (ClrRoot root in runtime.Heap.EnumerateFinalizerRoots())
        {
            roots.Hold(objects.At(root.Object), RootNodes.Finalizers);
        }
        LeafHelpers.StepOut(runtime);
        foreach (ClrThread thread in runtime.Threads.Where(thread => thread.IsAlive))
        {
            foreach (ClrStackRoot root in thread.EnumerateStackRoots())
            {
                roots.Hold(objects.Around(root.Object), RootNodes.Local(root.StackFrame?.Method is ClrMethod method ? FieldNames.Of(method) : null));
            }
            if (thread.GCMode == GCMode.Cooperative)
            {
                HoldInnermostFrame(roots, objects, thread);
            }
        }
        return roots;
    }

    /// <summary>A running method is stopped where no table says what its variables are. So whatever it has that points at an object counts.</summary>
    private static void HoldInnermostFrame(RootNodes roots, ObjectIndex objects, ClrThread thread)
    {
        IDataReader memory = thread.Runtime.DataTarget.DataReader;
        if (thread.EnumerateStackTrace().Where(frame => frame.Kind == ClrStackFrameKind.ManagedMethod).Take(2).ToArray() is not [{ Method: ClrMethod method } inner, .. var caller])
        {
            return;
        }
        byte[] frame = new byte[Math.Min(MostFrameBytes, (caller.FirstOrDefault()?.StackPointer ?? thread.StackBase) - inner.StackPointer)];
        memory.Read(inner.StackPointer, frame);
        byte[] words = [.. ThreadRegisters.Of(memory, thread.OSThreadId), .. frame];
        foreach (nuint word in MemoryMarshal.Cast<byte, nuint>(words))
        {
            roots.Hold(objects.At(word), RootNodes.Local(FieldNames.Of(method)));
        }
    }
}
