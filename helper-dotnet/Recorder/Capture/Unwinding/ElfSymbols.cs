using System.Runtime.InteropServices;
using Dotflame.Decoder.Capture.Clocks;
using ELFSharp.ELF;
using ELFSharp.ELF.Sections;
using Microsoft.Win32.SafeHandles;

namespace Dotflame.Decoder.Capture.Unwinding;

/// <summary>The names in a library's file and in the debug file beside it. Both are opened at once, since a container's files go with its process.</summary>
internal sealed class ElfSymbols(string root, string path)
{
    private readonly SafeFileHandle?[] files = [KernelFile.Open(root + path), KernelFile.Open($"{root}{path}.dbg")];

    /// <summary>The runtime itself needs the C++ library, so its demangler is always there.</summary>
    public static string Demangle(string name)
    {
        nint text = name.StartsWith("_Z", StringComparison.Ordinal) ? CxaDemangle(name, 0, 0, out _) : 0;
        string readable = Marshal.PtrToStringUTF8(text) ?? name;
        Marshal.FreeHGlobal(text);
        return readable;
    }

    public List<(ulong Start, ulong Bytes, string Name)> Read()
    {
        List<(ulong, ulong, string)> symbols = [];
        byte[]? buildId = null;
        foreach (SafeFileHandle file in files.OfType<SafeFileHandle>())
        {
            try
            {
                using ELF<ulong> elf = ELFReader.Load<ulong>(new FileStream(file, FileAccess.Read), shouldOwnStream: true);
                byte[] id = elf.TryGetSection(".note.gnu.build-id", out Section<ulong> note) ? note.GetContents() : [];
                // A debug file of another build would give wrong names.
                if ((buildId ??= id).SequenceEqual(id))
                {
                    symbols.AddRange(elf.GetSections<SymbolTable<ulong>>().SelectMany(table => table.Entries)
                        .Where(symbol => symbol is { Type: SymbolType.Function, Size: > 0, Value: > 0 })
                        .Select(symbol => (symbol.Value, symbol.Size, symbol.Name)));
                }
            }
            catch (Exception)
            {
                // Its frames are then named by the library.
            }
        }
        return symbols;
    }

    [DllImport("libstdc++.so.6", EntryPoint = "__cxa_demangle")]
    private static extern nint CxaDemangle(string name, nint buffer, nint length, out int status);
}
