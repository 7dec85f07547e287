using System.IO.Pipes;

namespace Incidents;

/// <summary>Its only work reads a pipe to which nobody writes.</summary>
internal static class Unread
{
    public static void Run()
    {
        using var pipe = new AnonymousPipeServerStream(PipeDirection.In);
        Task reading = ImportAsync(pipe);
        Stage.Stay();
        GC.KeepAlive(reading);
    }

    private static async Task ImportAsync(Stream pipe) => await new StreamReader(pipe).ReadToEndAsync();
}
