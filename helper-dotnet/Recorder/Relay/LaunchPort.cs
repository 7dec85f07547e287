using System.Collections.Concurrent;

namespace Dotflame.Decoder.Relay;

/// <summary>Every .NET descendant of a launch waits at its port, and its environment cannot be taken back. With dotflame gone, this lets each one start.</summary>
internal sealed class LaunchPort
{
    private const int GreetingBytes = 34;
    private static readonly byte[] Resume = [.. "DOTNET_IPC_V1\0"u8, 20, 0, 4, 1, 0, 0];
    private readonly ConcurrentDictionary<Guid, bool> resumed = [];

    /// <summary>A runtime connects again after each command, so its next connection is only held.</summary>
    public void Greet(Stream runtime)
    {
        byte[] greeting = new byte[GreetingBytes];
        runtime.ReadExactly(greeting);
        if (resumed.TryAdd(new Guid(greeting.AsSpan(8, 16)), true))
        {
            runtime.Write(Resume);
        }
        runtime.CopyTo(Stream.Null, GreetingBytes);
    }
}
