using Dotflame.Decoder.Model;
using Dotflame.Decoder.Protocol;

namespace Dotflame.Decoder.Tests;

public sealed class DamageTests : IDisposable
{
    private const int Rounds = 600;
    private const long AllocationLimitBytes = 4 << 20;
    private readonly TempFolder temp = new();

    public void Dispose() => temp.Dispose();

    [Theory]
    [InlineData("dtp")]
    [InlineData("dtp family")]
    [InlineData("etl")]
    [InlineData("netperf")]
    [InlineData("nettrace 4")]
    [InlineData("nettrace 6")]
    [InlineData("nettrace 6 compressed")]
    public void RandomDamageGivesASoundResultOrAClearErrorInBoundedMemory(string format)
    {
        string path = WriteIntact(format);
        Assert.True(Decoded.From(path).TotalMs > 0);
        string[] files = [.. Directory.GetFiles(temp.Root).Order()];
        var random = new Random(3);
        int refusals = 0;
        for (int round = 0; round < Rounds; round++)
        {
            string victim = files[random.Next(files.Length)];
            byte[] intact = File.ReadAllBytes(victim);
            File.WriteAllBytes(victim, Alter(intact, random));
            long before = GC.GetAllocatedBytesForCurrentThread();
            Exception? error = Record.Exception(() => AssertWellFormed(SnapshotDecoder.Decode(path, _ => { })));
            Assert.True(error is null or DecodeException, $"Round {round}: {error}");
            Assert.True(GC.GetAllocatedBytesForCurrentThread() - before < AllocationLimitBytes, $"Round {round} allocates too much.");
            refusals += error is null ? 0 : 1;
            File.WriteAllBytes(victim, intact);
        }
        Assert.InRange(refusals, 1, Rounds - 1);
    }

    [SkippableTheory]
    [InlineData("profile.bin")]
    [InlineData("profile.json")]
    public void AFullDiskIsNamed(string output)
    {
        Skip.IfNot(File.Exists("/dev/full"), "Needs /dev/full.");
        Profile profile = SnapshotDecoder.Decode(WriteIntact("netperf"), _ => { });
        File.CreateSymbolicLink(temp.PathOf(output), "/dev/full");
        Assert.Equal("disk-full", Assert.Throws<DecodeException>(() => ProfileWriter.Write(profile, temp.Root, _ => { })).Code);
    }

    [SkippableFact]
    public void DamageInCompressedBuffersIsSurvived()
    {
        using var zip = System.IO.Compression.ZipFile.OpenRead(Folders.Corpus("etl/net.4.5.2.x64.etl.zip"));
        var start = new byte[60_000];
        zip.Entries[0].Open().ReadExactly(start);
        var random = new Random(3);
        Exception?[] errors = [.. Enumerable.Range(0, Rounds).Select(_ => Record.Exception(() => AssertWellFormed(SnapshotDecoder.Decode(temp.Write("x", Alter(start, random)), _ => { }))))];
        Assert.All(errors, error => Assert.True(error is null or DecodeException, $"{error}"));
        Assert.InRange(errors.Count(error => error is null), 1, Rounds - 1);
    }

    [Fact]
    public void AnOldNetPerfIsRefusedWithARemedy() =>
        Assert.Contains("version 2, from .NET Core 2.0, which cannot be read; record it again", Decoded.Refusal(temp.Write("x", NetPerf(version: 2))));

    private static byte[] Alter(byte[] intact, Random random)
    {
        byte[] bytes = [.. intact];
        for (int left = random.Next(1, 4); left > 0 && bytes.Length > 0; left--)
        {
            int start = random.Next(bytes.Length);
            int end = Math.Min(bytes.Length, start + random.Next(1, 9));
            switch (random.Next(6))
            {
                case 0:
                    bytes = bytes[..start];
                    break;
                case 1:
                    bytes = [.. bytes[..start], .. bytes[end..]];
                    break;
                case 2:
                    bytes.AsSpan(start..end).Fill(random.GetItems<byte>([0, 0x7F, 0x80, 0xFF], 1)[0]);
                    break;
                default:
                    bytes[start] ^= (byte)random.Next(1, 256);
                    break;
            }
        }
        return bytes;
    }

    private static void AssertWellFormed(Profile profile)
    {
        Assert.All(profile.Time.Weight, weight => Assert.True(double.IsFinite(weight) && weight >= 0));
        Assert.All(profile.Time.StartMs, start => Assert.True(double.IsFinite(start)));
        Assert.All(profile.Time.Node, node => Assert.InRange(node, 0, profile.Tree.Count - 1));
        Assert.All(profile.Time.Thread, thread => Assert.InRange(thread, 0, profile.Threads.Count - 1));
        Assert.InRange(profile.Description.DurationMs ?? 0, 0, double.MaxValue);
        for (int node = 1; node < profile.Tree.Count; node++)
        {
            Assert.InRange(profile.Tree.Parent(node), 0, node - 1);
            Assert.InRange(profile.Tree.Frame(node), 1, profile.Functions.All.Count - 1);
        }
    }

    private static byte[] NetPerf(int version)
    {
        static byte[] Event(int type, long atMs, byte[] payload, params byte[] stack) => TraceBuilder.Pack(
            56 + payload.Length + stack.Length + (-payload.Length & 3), type, 7, atMs, new byte[32], payload.Length, payload, stack.Length, stack, new byte[-payload.Length & 3]);

        byte[] events =
        [
            .. Event(0, 0, TraceBuilder.Pack(1, "Microsoft-DotNETCore-SampleProfiler", 0, "", 0L, 0, 4, 0)),
            .. Event(1, 5, [2, 0, 0, 0], 1, 0, 0, 0), .. Event(1, 9, [2, 0, 0, 0], 2, 0, 0, 0),
        ];
        return
        [
            20, 0, 0, 0, .. "!FastSerialization.1"u8, 4, 4, 1, .. TraceBuilder.Pack(version, 0, 5), .. "Trace"u8, 6,
            .. TraceBuilder.Pack(0L, 0L, 0L, 1000L, 4, 7, 2, 1_000_000), 6,
            4, 4, 1, .. TraceBuilder.Pack(1, 0, 10), .. "EventBlock"u8, 6, .. TraceBuilder.Pack(events.Length, events), 6, 1,
        ];
    }

    private string WriteIntact(string format)
    {
        if (format.StartsWith("dtp"))
        {
            ContainerWriter.Write(temp.PathOf("x.dtp"), DtpWriter.Sections(RandomSnapshot.Generate(100, seed: 1), new() { Overflow = true }), format == "dtp family");
            return temp.PathOf("x.dtp");
        }
        return temp.Write("x", format switch
        {
            "etl" => File.ReadAllBytes(Folders.Case("shop.etl")),
            "netperf" => NetPerf(version: 3),
            "nettrace 4" => new TraceBuilder().Load("B", 200, 1).Sample(7, 10, 2, 100, 200).SequencePoint().Sample(7, 14, 1, 100).Rundown(("A", 100)).ToBytes(),
            _ => Version6Tests.Machine(format.EndsWith("compressed")).ToBytes(),
        });
    }
}
