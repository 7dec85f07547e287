using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Dotflame.Decoder.Protocol;

/// <summary>The helper's standard output: one JSON object a line.</summary>
internal sealed class StatusLines(Stream output)
{
    private const int ProgressIntervalMs = 100;
    private long nextProgressAtMs;

    public void Progress(double done)
    {
        long nowMs = Environment.TickCount64;
        if (nowMs >= nextProgressAtMs || done >= 1)
        {
            nextProgressAtMs = nowMs + ProgressIntervalMs;
            WriteLine($"{{\"progress\":{Math.Round(Math.Clamp(done, 0, 1), 3)}}}");
        }
    }

    public void Error(string code, string message) =>
        WriteLine($"{{\"error\":{{\"code\":\"{code}\",\"message\":\"{JsonEncodedText.Encode(message)}\"}}}}");

    public void Send(JsonObject message) => WriteLine(message.ToJsonString());

    public void Send(Action<Utf8JsonWriter> writeFields)
    {
        using var line = new MemoryStream();
        using (var json = new Utf8JsonWriter(line))
        {
            json.WriteStartObject();
            writeFields(json);
            json.WriteEndObject();
        }
        line.WriteByte((byte)'\n');
        line.WriteTo(output);
    }

    public void WriteLine(string line) => output.Write(Encoding.UTF8.GetBytes(line + "\n"));
}
