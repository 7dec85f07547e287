using System.Diagnostics;
using System.Text;
using System.Text.Json.Nodes;
using Dotflame.Decoder.Model;

namespace Dotflame.Decoder.Tests;

public sealed class CommandLineTests : IDisposable
{
    private static readonly string Helper = Dotnet.Built("dotflame-helper.dll");
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Fact]
    public void ADecodeReportsProgressAndWritesBothFiles()
    {
        string stacks = temp.Write("stacks.txt", "Main;App!T.M() 12.5"u8.ToArray());
        Assert.Equal(0, Dotnet.Run([Dotnet.Built("dotflame-fixtures.dll"), "dtp", temp.PathOf("x.dtp"), "--from", stacks, "--family", "--debug-build"]).ExitCode);

        Finished run = Dotnet.Run([Helper, "decode", temp.PathOf("x.dtp"), temp.Root, "--watch-stdin"]);
        Assert.Equal((0, ""), (run.ExitCode, run.Errors));
        double[] progress = [.. Lines(run).Select(line => (double)line["progress"]!)];
        Assert.Equal(progress.Order(), progress);
        Assert.Equal((0, 1), (progress[0], progress[^1]));
        Assert.Equal(12.5, new Decoded(temp.Root).TotalMs);
    }

    [Theory]
    [InlineData("", "is empty")]
    [InlineData("plain text", "neither")]
    [InlineData("MFDTEM", "Timeline")]
    [InlineData("Nettrace\0\0\0\0\u0009\0\0\0\0\0\0\0", "version 9")]
    public void AnUnreadableFileGivesOneErrorLine(string content, string cause)
    {
        Finished run = Dotnet.Run([Helper, "decode", temp.Write("x", Encoding.UTF8.GetBytes(content)), temp.Root]);
        Assert.Equal((65, ""), (run.ExitCode, run.Errors));
        JsonNode error = Lines(run).Last()["error"]!;
        Assert.Equal("unreadable", (string?)error["code"]);
        Assert.Contains(cause, (string)error["message"]!);
        Assert.DoesNotContain(temp.Root, (string)error["message"]!);
    }

    [Fact]
    public void WrongUsageExitsWithTwo() => Assert.Equal(2, Dotnet.Run([Helper, "decode"]).ExitCode);

    [SkippableFact]
    public void TheHelperExitsWhenItsStdinCloses()
    {
        // Opening a pipe that nobody writes to blocks for ever, so only the closed stdin can end this decode.
        Skip.If(OperatingSystem.IsWindows(), "Needs a named pipe in the file system.");
        using (var mkfifo = Process.Start("mkfifo", [temp.PathOf("endless")]))
        {
            mkfifo.WaitForExit();
        }
        using Process helper = Dotnet.Start([Helper, "decode", temp.PathOf("endless"), temp.Root, "--watch-stdin"]);
        Assert.Equal("{\"progress\":0}", helper.StandardOutput.ReadLine());
        helper.StandardInput.Close();
        Assert.Equal(130, Dotnet.Finish(helper).ExitCode);
    }

    [Theory]
    [InlineData("/usr/bin/dotnet exec --depsfile a.json /srv/shop.dll b.dll", "shop.dll")]
    [InlineData("\"C:\\Program Files\\dotnet\\dotnet.exe\" \"C:\\My Apps\\a b.dll\"", "a b.dll")]
    [InlineData("C:\\Program Files\\Shop\\shop.exe plugin.dll", "shop.exe")]
    [InlineData("/srv/shop plugin.dll", "shop")]
    [InlineData("/srv/shop data/in.txt /srv/plugin.dll", "shop")]
    [InlineData("/My Apps/Shop /My Apps/Shop.dll --port 80", "Shop")]
    [InlineData("\"/My Apps/Shop\" /My Apps/Shop.dll", "Shop")]
    [InlineData("/My Tools/dotnet /My Apps/Web Shop.dll b.dll", "Web Shop.dll")]
    [InlineData("/srv/shop --host /usr/bin/dotnet /srv/plugin.dll", "shop")]
    [InlineData(" ", null)]
    public void TheProgramIsNamedWithoutItsFolder(string commandLine, string? program) =>
        Assert.Equal(program, ProgramName.FromCommandLine(commandLine));

    [Theory]
    [InlineData("/My Apps/Shop", "Shop", "\"/My Apps/Shop\"")]
    [InlineData("/My Apps/Web Shop --port 80", "Web Shop", "\"/My Apps/Web Shop\" --port 80")]
    [InlineData("/srv/Shop /My Apps/Shop", "Shop", "/srv/Shop /My Apps/Shop")]
    [InlineData("/srv/Shop --port 80", "Other", "/srv/Shop --port 80")]
    public void TheNameOfAProcessTellsWhereItsPathEnds(string commandLine, string processName, string quoted) =>
        Assert.Equal(quoted, ProgramName.WithQuotedPath(commandLine, processName));

    private static IEnumerable<JsonNode> Lines(Finished run) => run.Output.TrimEnd().Split('\n').Select(line => JsonNode.Parse(line)!);
}
