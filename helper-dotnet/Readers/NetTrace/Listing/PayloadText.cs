using System.Buffers;
using System.Text;

namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>The payloads as UTF-8, one after another, in the form that server/model/events.ts describes.</summary>
internal sealed class PayloadText(int limitBytes)
{
    private const char FieldSeparator = '\u001F';
    private const char Terminator = '\u001E';
    private const int MostHexBytes = 4096;
    private const int MostChars = 1 << 17;
    private readonly ArrayBufferWriter<byte> bytes = new();
    private readonly StringBuilder line = new();

    public List<int> Ends { get; } = [];
    public PayloadShapes Shapes { get; } = new();
    public bool IsFull => bytes.WrittenCount >= limitBytes;

    public static string Hex(ReadOnlySpan<byte> bytes) => bytes.Length <= MostHexBytes
        ? Convert.ToHexStringLower(bytes)
        : $"{Convert.ToHexStringLower(bytes[..MostHexBytes])}… ({bytes.Length:N0} bytes)";

    public void Add(string? activity, List<FieldValue> values)
    {
        line.Clear().Append(activity is null ? "" : "Activity=").Append(activity);
        foreach ((string name, string value) in values)
        {
            line.Append(FieldSeparator).Append(Escape(name).Replace('=', '＝')).Append('=').Append(Escape(value));
            if (line.Length > MostChars)
            {
                line.Length = MostChars;
                line.Append('…');
                break;
            }
        }
        int start = bytes.WrittenCount;
        Encoding.UTF8.GetBytes(line.Append(Terminator).ToString(), bytes);
        Shapes.Add(bytes.WrittenSpan[start..]);
        Ends.Add(bytes.WrittenCount);
    }

    public byte[] ToArray() => bytes.WrittenSpan.ToArray();

    private static string Escape(string text) => text.Replace(FieldSeparator, '␟').Replace(Terminator, '␞');
}
