using Dotflame.Decoder.Reach;

namespace Dotflame.Decoder.Tests;

public class ContainerTests
{
    private const string Id = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

    [Theory]
    [InlineData($"var/log/containers/shop-0_live_web-app-{Id}.log", "", "live/shop-0:web-app")]
    [InlineData($"var/lib/docker/containers/{Id}/config.v2.json", """{"Name":"/shop"}""", "shop")]
    [InlineData($"var/lib/docker/containers/{Id}/config.v2.json", """{"Name":""", null)]
    [InlineData("var/lib/containers/storage/overlay-containers/containers.json", $$"""[{"id":"x","names":["other"]},{"id":"{{Id}}","names":["shop"]}]""", "shop")]
    public void AContainerHasTheNameThatItsEngineKeeps(string file, string text, string? name)
    {
        using var temp = new TempFolder();
        Directory.CreateDirectory(Path.GetDirectoryName(temp.PathOf(file))!);
        File.WriteAllText(temp.PathOf(file), text);
        Assert.Equal(name, Container.FromEngine(Id, temp.PathOf("")));
    }
}
