using System.Security.Cryptography;

namespace Workload.Scenarios;

/// <summary>Works in the system's cryptography library, where the runtime's sampler cannot tell work from a wait.</summary>
internal static class NativeWork
{
    public static void Run(Options options)
    {
        new Thread(() => Rfc2898DeriveBytes.Pbkdf2("word", new byte[16], int.MaxValue, HashAlgorithmName.SHA256, 32)) { Name = "Hasher", IsBackground = true }.Start();
        Console.WriteLine("Ready");
        Thread.Sleep(options.Duration);
    }
}
