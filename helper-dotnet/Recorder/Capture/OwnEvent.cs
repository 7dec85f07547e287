using System.Text;
using Dotflame.Decoder.NetTrace;

namespace Dotflame.Decoder.Capture;

/// <summary>Encodes an event that the recorder adds, and the metadata that describes it to other tools.</summary>
internal sealed record OwnEvent(RecorderEvent Type, byte[] Payload)
{
    /// <summary>Above the ids of the trace itself, and of the sessions that are merged into it.</summary>
    private const uint FirstMetadataId = 3 << 20;

    public static OwnEvent Of(RecorderEvent type, params object[] values) => new(type, BlockWriter.BytesOf(writer =>
    {
        foreach (object value in values)
        {
            writer.Write(value switch
            {
                ushort number => BitConverter.GetBytes(number),
                int number => BitConverter.GetBytes(number),
                long number => BitConverter.GetBytes(number),
                ulong number => BitConverter.GetBytes(number),
                double number => BitConverter.GetBytes(number),
                _ => Terminated((string)value),
            });
        }
    }));

    public static byte[] Definition(RecorderEvent type) => BlockWriter.BytesOf(writer =>
    {
        writer.Write(FirstMetadataId + type.Id);
        writer.Write(Terminated(type.Provider));
        writer.Write(type.Id);
        writer.Write(Terminated(type.Name));
        writer.Write(0L); // keywords
        writer.Write(type.Version);
        writer.Write(0); // level
        writer.Write(type.Fields.Length);
        foreach ((TypeCode code, string name) in type.Fields)
        {
            writer.Write((int)code);
            writer.Write(Terminated(name));
        }
    });

    public AddedEvent At(long ticks, long thread) => new(FirstMetadataId + Type.Id, ticks, (ulong)thread, Payload);

    private static byte[] Terminated(string text) => Encoding.Unicode.GetBytes(text + '\0');
}
