namespace Dotflame.Decoder.Tests.Support;

internal static class Damage
{
    /// <summary>Alters each byte in turn, and cuts the file there. Only a result or a refusal may come of it.</summary>
    public static void AssertSurvived(byte[] intact, TempFolder temp)
    {
        var random = new Random(1);
        int refusals = 0;
        for (int offset = 0; offset < intact.Length; offset++)
        {
            byte[] altered = [.. intact];
            altered[offset] ^= (byte)random.Next(1, 256);
            foreach (byte[] bytes in new[] { altered, intact[..offset] })
            {
                string path = temp.Write("damaged", bytes);
                Exception? error = Record.Exception(() => SnapshotDecoder.Decode(path, _ => { }));
                Assert.True(error is null or DecodeException, $"Damage at byte {offset}: {error}");
                refusals += error is null ? 0 : 1;
            }
        }
        Assert.InRange(refusals, 1, 2 * intact.Length - 1);
    }
}
