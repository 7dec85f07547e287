using Microsoft.Diagnostics.Runtime;

namespace Dotflame.Decoder.Dumps;

/// <summary>Finds the static fields that hold a reference. A struct in one is boxed, so it is a reference too.</summary>
internal static class StaticFields
{
    public static List<(ClrField Field, ulong Value, bool IsPerThread)> Read(ClrRuntime runtime, IEnumerable<ClrType> typesInHeap)
    {
        IDataReader memory = runtime.DataTarget.DataReader;
        ClrThread[] threads = [.. runtime.Threads.Where(thread => thread.IsAlive)];
        // Before .NET 9 a generic type's statics lie elsewhere, and ClrMD would give those of another type. That version added this export.
        bool knowsGenerics = runtime.ClrInfo.ModuleInfo.GetExportSymbolAddress("DotNetRuntimeContractDescriptor") != 0;
        HashSet<(ClrModule, int)> without = [];
        List<(ClrField, ulong, bool)> found = [];
        foreach (ClrType type in runtime.EnumerateModules().SelectMany(module => module.EnumerateTypesWithStaticFields()).Concat(typesInHeap).Concat(knowsGenerics ? Constructed(runtime) : []).Distinct())
        {
            if (type.IsArray || type.IsFree || without.Contains((type.Module, type.MetadataToken)))
            {
                continue;
            }
            ClrField[] fields = [.. type.StaticFields.Concat<ClrField>(type.ThreadStaticFields).Where(field => !field.IsPrimitive)];
            if (fields.Length == 0 || (!knowsGenerics && type.EnumerateGenericParameters().Any()))
            {
                without.Add((type.Module, type.MetadataToken));
                continue;
            }
            foreach (ClrField field in fields)
            {
                IEnumerable<ulong> places = field is ClrThreadStaticField perThread ? threads.Select(perThread.GetAddress) : runtime.AppDomains.Select(((ClrStaticField)field).GetAddress);
                found.AddRange(places.Select(memory.ReadPointer).Where(value => value != 0).Select(value => (field, value, field is ClrThreadStaticField)));
            }
        }
        return found;
    }

    /// <summary>
    /// No list has the constructed generic types, and a module's own can end early. Their method tables lie in the loader's
    /// heaps, and each names its module twice: itself, and in the data that it points to. A false one could crash the debugging library.
    /// </summary>
    private static IEnumerable<ClrType> Constructed(ClrRuntime runtime)
    {
        (var cursor, IDataReader memory) = (new HeapCursor(runtime.Heap), runtime.DataTarget.DataReader);
        ulong step = (ulong)memory.PointerSize, toModule = 16 + step;
        HashSet<ulong> modules = [.. runtime.EnumerateModules().Select(module => module.Address)];
        foreach (MemoryRange range in runtime.EnumerateClrNativeHeaps().Where(heap => heap.Kind == NativeHeapKind.HighFrequencyHeap).Select(heap => heap.MemoryRange).Distinct())
        {
            for (ulong at = range.Start + toModule; at < range.End; at += step)
            {
                if (modules.Contains(cursor.PointerAt(at)) && modules.Contains(memory.ReadPointer(cursor.PointerAt(at + step) + step))
                    && runtime.GetTypeByMethodTable(at - toModule) is ClrType type)
                {
                    yield return type;
                }
            }
        }
    }
}
