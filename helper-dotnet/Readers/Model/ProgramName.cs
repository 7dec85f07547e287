using System.Text.RegularExpressions;

namespace Dotflame.Decoder.Model;

/// <summary>Names from paths that were recorded on any operating system.</summary>
internal static partial class ProgramName
{
    public static string FileName(string path) => path[(path.AsSpan().LastIndexOfAny('/', '\\') + 1)..];

    /// <summary>`/usr/bin/dotnet exec /srv/shop.dll --port 80` gives `shop.dll`.</summary>
    public static string? FromCommandLine(string commandLine)
    {
        if (RuntimeSpelling().Match(commandLine) is { Success: true } spelt)
        {
            return FileName(spelt.Groups["program"].Value);
        }
        List<string> words = Words(commandLine);
        if (words.Count == 0)
        {
            return null;
        }
        // Recorders leave paths with spaces unquoted: `C:\Program Files\x.exe` arrives as two words.
        int first = words[0].Contains(":\\") ? Math.Max(0, words.FindIndex(IsProgramFile)) : 0;
        string executable = FileName(words[first]);
        bool isHost = executable.ToLowerInvariant() is "dotnet" or "dotnet.exe" or "corerun" or "corerun.exe";
        int assembly = isHost ? words.FindIndex(first + 1, IsProgramFile) : -1;
        return assembly < 0 ? executable : FileName(words[assembly]);
    }

    /// <summary>Quotes the path that a Unix command line starts with, given the name that the system has for the process.</summary>
    public static string WithQuotedPath(string commandLine, string processName)
    {
        int name = commandLine.StartsWith('/') ? $"{commandLine} ".IndexOf($"/{processName} ", StringComparison.Ordinal) : -1;
        int end = name + 1 + processName.Length;
        return name >= 0 && commandLine.AsSpan(0, end).Contains(' ') ? $"\"{commandLine[..end]}\"{commandLine[end..]}" : commandLine;
    }

    public static string AssemblyName(string path)
    {
        string name = FileName(path);
        name = IsProgramFile(name) ? name[..^4] : name;
        return name is [.., '.', 'i', 'l'] or [.., '.', 'n', 'i'] ? name[..^3] : name;
    }

    public static bool IsProgramFile(string path) =>
        path.EndsWith(".dll", StringComparison.OrdinalIgnoreCase) || path.EndsWith(".exe", StringComparison.OrdinalIgnoreCase);

    /// <summary>On Unix the runtime gives the executable and then its assembly, as full paths that it may leave unquoted.</summary>
    [GeneratedRegex("""^(?:(?<program>/[^"]+?) \k<program>\.dll|(?:/(?:(?! [-/])[^"])*|"[^"]*)/dotnet"? (?<program>/[^"]+?\.(?:dll|exe)))(?: |$)""")]
    private static partial Regex RuntimeSpelling();

    private static List<string> Words(string commandLine)
    {
        var words = new List<string>();
        bool quoted = false;
        foreach (string piece in commandLine.Split('"'))
        {
            words.AddRange(piece.Split(quoted ? '"' : ' ', StringSplitOptions.RemoveEmptyEntries));
            quoted = !quoted;
        }
        return words;
    }
}
