using System.Text.Encodings.Web;
using System.Text.Json;

namespace Dotflame.Decoder.Protocol;

/// <summary>profile.json: everything that is not a numeric column.</summary>
internal static class ProfileJson
{
    private const int FlushBytes = 1 << 16;

    public static void Write(Stream stream, Profile profile, List<ColumnPlace> columns)
    {
        // Names are full of < > + and `, and this file is never embedded in a page.
        using var json = new Utf8JsonWriter(stream, new JsonWriterOptions { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping });
        json.WriteStartObject();
        WriteDescription(json, profile.Description);

        WriteObjects(json, "threads", profile.Threads, thread =>
        {
            json.WriteString("id", thread.Id);
            json.WriteString("name", thread.Name);
            WriteKnown(json, "role", thread.Role);
        });

        json.WriteStartObject("functions");
        WriteArray(json, "name", profile.Functions.All, function => json.WriteStringValue(function.Name));
        WriteArray(json, "module", profile.Functions.All, function => json.WriteStringValue(function.Module));
        WriteArray(json, "signature", profile.Functions.All, function => json.WriteStringValue(function.Signature));
        WriteArray(json, "kind", profile.Functions.All, function => json.WriteNumberValue((int)function.Kind));
        json.WriteEndObject();

        WriteObjects(json, "warnings", profile.Warnings, warning =>
        {
            json.WriteString("code", warning.Code);
            json.WriteString("message", warning.Message);
        });

        json.WriteStartObject("columns");
        foreach (ColumnPlace column in columns)
        {
            json.WriteStartObject(column.Name);
            json.WriteString("type", column.Type);
            json.WriteNumber("offset", column.OffsetBytes);
            json.WriteNumber("length", column.Length);
            json.WriteEndObject();
        }
        json.WriteEndObject();
        json.WriteEndObject();
    }

    private static void WriteDescription(Utf8JsonWriter json, Description description)
    {
        json.WriteStartObject("description");
        json.WriteString("format", description.Format);
        json.WriteString("payloadType", description.PayloadType);
        json.WriteString("timeUnit", "milliseconds");
        json.WriteString("counts", description.Counts);
        WriteKnown(json, "program", description.Program);
        WriteKnown(json, "commandLine", description.CommandLine);
        WriteKnown(json, "runtime", description.Runtime);
        WriteKnown(json, "os", description.Os);
        WriteKnown(json, "processId", description.ProcessId);
        WriteKnown(json, "startedAt", description.StartedAt?.ToString("O")[..23].Insert(23, "Z"));
        WriteKnown(json, "durationMs", description.DurationMs);
        WriteKnown(json, "stackCap", description.StackCap);
        json.WriteEndObject();
    }

    private static void WriteKnown(Utf8JsonWriter json, string name, string? value)
    {
        if (!string.IsNullOrEmpty(value))
        {
            json.WriteString(name, value);
        }
    }

    private static void WriteKnown(Utf8JsonWriter json, string name, double? value)
    {
        if (value is double known)
        {
            json.WriteNumber(name, known);
        }
    }

    private static void WriteObjects<T>(Utf8JsonWriter json, string name, IEnumerable<T> items, Action<T> writeFields) =>
        WriteArray(json, name, items, item =>
        {
            json.WriteStartObject();
            writeFields(item);
            json.WriteEndObject();
        });

    private static void WriteArray<T>(Utf8JsonWriter json, string name, IEnumerable<T> items, Action<T> writeItem)
    {
        json.WriteStartArray(name);
        foreach (T item in items)
        {
            writeItem(item);
            if (json.BytesPending > FlushBytes)
            {
                json.Flush();
            }
        }
        json.WriteEndArray();
    }
}
