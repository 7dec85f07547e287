using System.Text.Json.Serialization;

namespace Dotflame.Decoder.Protocol;

[JsonSourceGenerationOptions(PropertyNamingPolicy = JsonKnownNamingPolicy.CamelCase, DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull)]
[JsonSerializable(typeof(MemoryLedger))]
[JsonSerializable(typeof(Heap.HeapDetails))]
internal sealed partial class ModelJson : JsonSerializerContext;
