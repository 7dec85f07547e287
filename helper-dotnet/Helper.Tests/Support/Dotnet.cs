using System.Diagnostics;

namespace Dotflame.Decoder.Tests.Support;

internal sealed record Finished(int ExitCode, string Output, string Errors);

/// <summary>Runs `dotnet` from the helper's folder, where the local tools are declared.</summary>
internal static class Dotnet
{
    // Only there so that a hang ends; nothing is measured.
    private static readonly TimeSpan Patience = TimeSpan.FromMinutes(5);

    public static string Built(string assembly) => Path.Combine(AppContext.BaseDirectory, assembly);

    public static Process Start(string[] arguments, Dictionary<string, string>? environment = null)
    {
        var start = new ProcessStartInfo(Environment.GetEnvironmentVariable("DOTNET_HOST_PATH") ?? "dotnet", arguments)
        {
            WorkingDirectory = Folders.Helper,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        foreach ((string name, string value) in environment ?? [])
        {
            start.Environment[name] = value;
        }
        return Process.Start(start)!;
    }

    public static Finished Finish(Process process)
    {
        Task<string> output = process.StandardOutput.ReadToEndAsync();
        Task<string> errors = process.StandardError.ReadToEndAsync();
        if (!process.WaitForExit(Patience))
        {
            process.Kill(entireProcessTree: true);
            Assert.Fail("The process did not end.");
        }
        return new Finished(process.ExitCode, output.Result, errors.Result);
    }

    public static Finished Run(string[] arguments, Dictionary<string, string>? environment = null)
    {
        using Process process = Start(arguments, environment);
        return Finish(process);
    }
}
