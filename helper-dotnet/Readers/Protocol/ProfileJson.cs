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
            WriteKnown(json, "systemName", thread.SystemName);
            WriteKnown(json, "systemKind", thread.SystemKind);
        });

        json.WriteStartObject("functions");
        WriteArray(json, "name", profile.Functions.All, function => json.WriteStringValue(function.Name));
        WriteArray(json, "module", profile.Functions.All, function => json.WriteStringValue(function.Module));
        WriteArray(json, "signature", profile.Functions.All, function => json.WriteStringValue(function.Signature));
        WriteArray(json, "kind", profile.Functions.All, function => json.WriteNumberValue((int)function.Kind));
        json.WriteEndObject();

        WriteWarnings(json, "warnings", profile.Warnings);
        if (profile.SpanNames.Count + profile.SpanGaps.Count > 0)
        {
            WriteArray(json, "spanNames", profile.SpanNames, json.WriteStringValue);
            WriteWarnings(json, "spanGaps", profile.SpanGaps);
        }

        if (profile.Sources.Files.Count + profile.Sources.Pdbs.Problems.Count > 0)
        {
            WriteSources(json, profile.Sources);
        }
        WriteObjects(json, "otherMetrics", profile.OtherMetrics, metric => WriteMetricInfo(json, metric.Info));
        if (profile.Runtime is not null)
        {
            WriteRuntime(json, profile.Runtime);
        }
        if (profile.HeapFacts is not null)
        {
            json.WritePropertyName("heapFacts");
            JsonSerializer.Serialize(json, profile.HeapFacts, ModelJson.Default.HeapFacts);
        }
        if (profile.Memory is not null)
        {
            json.WritePropertyName("memory");
            JsonSerializer.Serialize(json, profile.Memory, ModelJson.Default.MemoryLedger);
        }
        profile.Stacks?.Write(json, profile.Tree.PreOrderPositions());
        WriteMeasured(json, profile.Measured);
        if (profile.Processes.Count > 0)
        {
            WriteObjects(json, "processes", profile.Processes, process => WriteProcess(json, process));
        }
        if (profile.EventTypes is not null)
        {
            WriteObjects(json, "eventTypes", profile.EventTypes, type =>
            {
                json.WriteString("provider", type.Provider);
                json.WriteString("name", type.Name);
            });
        }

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

    private static void WriteProcess(Utf8JsonWriter json, ProfileProcess process)
    {
        json.WriteString("id", process.Id);
        json.WriteString("name", process.Name);
        json.WriteBoolean("isDotNet", process.IsDotNet);
        json.WriteStartObject("description");
        WriteKnown(json, "program", ProgramName.FromCommandLine(process.CommandLine ?? "") ?? process.Name);
        WriteKnown(json, "commandLine", process.CommandLine);
        WriteKnown(json, "runtime", process.Runtime);
        json.WriteEndObject();
        WriteRuntime(json, process.Reports);
        WriteMeasured(json, process.Measured);
        WriteWarnings(json, "warnings", process.Warnings);
    }

    private static void WriteMeasured(Utf8JsonWriter json, List<Iteration> measured)
    {
        if (measured.Count > 0)
        {
            WriteArray(json, "measuredMs", measured, interval =>
            {
                json.WriteStartArray();
                json.WriteNumberValue(interval.StartMs);
                json.WriteNumberValue(interval.EndMs);
                json.WriteNumberValue(interval.Operations);
                json.WriteEndArray();
            });
        }
    }

    private static void WriteWarnings(Utf8JsonWriter json, string name, List<Warning> warnings) => WriteObjects(json, name, warnings, warning =>
    {
        json.WriteString("code", warning.Code);
        json.WriteString("message", warning.Message);
    });

    private static void WriteSources(Utf8JsonWriter json, SourceTable sources)
    {
        Dictionary<Lines.SourceFile, byte[]> texts = sources.FindEmbeddedTexts();
        WriteObjects(json, "sourceFiles", sources.Files, file =>
        {
            json.WriteString("path", file.Path);
            json.WriteString("checksum", file.Checksum);
            WriteKnown(json, "url", file.Url);
            if (texts.TryGetValue(file, out byte[]? text))
            {
                json.WriteBase64String("embedded", text);
            }
            json.WriteStartObject("calls");
            foreach ((int line, HashSet<string> calls) in sources.Calls.GetValueOrDefault(file, []))
            {
                json.WriteString($"{line}", string.Join(',', calls));
            }
            json.WriteEndObject();
        });
        WriteObjects(json, "pdbProblems", sources.Pdbs.Problems, problem =>
        {
            json.WriteString("module", problem.Key);
            json.WriteString("problem", problem.Value);
        });
    }

    private static void WriteDescription(Utf8JsonWriter json, Description description)
    {
        json.WriteStartObject("description");
        json.WriteString("format", description.Format);
        json.WriteString("payloadType", description.PayloadType);
        json.WriteString("timeUnit", "milliseconds");
        json.WriteString("counts", description.Counts);
        WriteKnown(json, "sampler", description.Sampler);
        WriteKnown(json, "program", description.Program);
        WriteKnown(json, "commandLine", description.CommandLine);
        WriteKnown(json, "runtime", description.Runtime);
        WriteKnown(json, "os", description.Os);
        WriteKnown(json, "processId", description.ProcessId);
        WriteKnown(json, "startedAt", description.StartedAt?.ToString("O")[..23].Insert(23, "Z"));
        WriteKnown(json, "durationMs", description.DurationMs);
        WriteKnown(json, "cpuLimit", description.CpuLimit);
        WriteKnown(json, "awaitsShare", description.AwaitsShare);
        WriteKnown(json, "stackCap", description.StackCap);
        WriteKnown(json, "coreCount", description.CoreCount);
        if (description.Run is ProgramRun run)
        {
            WriteKnown(json, "programVersion", run.Version);
            WriteKnown(json, "commit", run.Commit);
            WriteKnown(json, "machineSpeed", run.Speed);
            WriteKnown(json, "stolenShare", run.StolenShare);
            json.WriteBoolean("isWholeRun", run.IsWhole);
        }
        if (description.Mark is (double atMs, string cause))
        {
            json.WriteStartObject("mark");
            json.WriteNumber("atMs", atMs);
            json.WriteString("cause", cause);
            json.WriteEndObject();
        }
        if (description.DebugModules.Count > 0)
        {
            WriteArray(json, "debugModules", description.DebugModules, json.WriteStringValue);
        }
        json.WriteEndObject();
    }

    private static void WriteMetricInfo(Utf8JsonWriter json, MetricInfo info)
    {
        json.WriteString("id", info.Id);
        json.WriteString("label", info.Label);
        json.WriteString("unit", info.Unit);
        json.WriteString("counts", info.Counts);
        json.WriteString("pprofType", info.PprofType);
        json.WriteBoolean("endsInType", info.EndsInType);
        json.WriteBoolean("foldsThrowHelpers", info.FoldsThrowHelpers);
        json.WriteBoolean("timesWaits", info.TimesWaits);
        json.WriteBoolean("isEstimate", info.IsEstimate);
    }

    private static void WriteRuntime(Utf8JsonWriter json, RuntimeEvents runtime)
    {
        json.WriteStartObject("runtime");
        WriteObjects(json, "gcs", runtime.Gcs, gc =>
        {
            json.WriteNumber("startMs", gc.StartMs);
            json.WriteNumber("generation", gc.Generation);
            json.WriteString("reason", gc.Reason);
        });
        WriteObjects(json, "pauses", runtime.Pauses, pause =>
        {
            json.WriteNumber("startMs", pause.StartMs);
            json.WriteNumber("durationMs", pause.EndMs - pause.StartMs);
        });
        WriteObjects(json, "jit", runtime.Jit, compilation =>
        {
            json.WriteNumber("startMs", compilation.StartMs);
            json.WriteNumber("durationMs", compilation.DurationMs);
            json.WriteString("name", compilation.Method.Name);
            json.WriteString("module", compilation.Method.Module);
            json.WriteString("signature", compilation.Method.Signature);
            json.WriteBoolean("isBackground", compilation.IsBackground);
        });
        WriteObjects(json, "threadPool", runtime.ThreadPool, adjustment =>
        {
            json.WriteNumber("startMs", adjustment.StartMs);
            json.WriteNumber("threads", adjustment.Threads);
            json.WriteString("reason", adjustment.Reason);
        });
        WriteObjects(json, "heap", runtime.Heap, size =>
        {
            json.WriteNumber("startMs", size.StartMs);
            json.WriteNumber("bytes", size.Bytes);
            json.WriteNumber("generation", size.Generation);
        });
        WriteObjects(json, "exceptionMessages", runtime.ExceptionMessages, message =>
        {
            json.WriteString("type", message.Type);
            json.WriteString("message", message.Message);
            json.WriteNumber("count", message.Count);
        });
        WriteObjects(json, "counters", runtime.Counters, series =>
        {
            WriteCounter(json, series.Counter);
            WriteArray(json, "timeMs", series.Points, point => json.WriteNumberValue(point.TimeMs));
            WriteArray(json, "values", series.Points, point => json.WriteNumberValue(point.Value));
        });
        json.WriteEndObject();
    }

    public static void WriteCounter(Utf8JsonWriter json, Counter counter)
    {
        json.WriteString("provider", counter.Provider);
        json.WriteString("name", counter.Name);
        json.WriteString("displayName", counter.DisplayName);
        json.WriteString("unit", counter.Unit);
        json.WriteString("tags", counter.Tags);
        if (counter.IntervalMs is double intervalMs)
        {
            json.WriteNumber("intervalMs", intervalMs);
        }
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
