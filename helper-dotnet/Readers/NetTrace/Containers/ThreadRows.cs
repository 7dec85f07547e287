namespace Dotflame.Decoder.NetTrace.Containers;

/// <summary>Version 6's thread table. An index can be given to another thread later, and a thread can have several.</summary>
internal sealed class ThreadRows(ulong defaultProcessId)
{
    private enum Field : byte { Name = 1, ProcessId, ThreadId, KeyValue }

    private sealed class Row
    {
        public ulong ProcessId;
        public ulong ThreadId;
        public string? Name;
        public TraceThread? Thread;
    }

    private Dictionary<ulong, Row> rows = [];

    public void AddBlock(ByteReader block)
    {
        while (block.Remaining > 0)
        {
            Limits.Check(rows.Count + 1L, Limits.Threads, "threads");
            var reader = new ByteReader(block.Bytes(block.U16()));
            ulong index = reader.VarInt();
            Row row = rows[index] = new Row { ProcessId = defaultProcessId, ThreadId = index | TraceThread.NoOsId };
            while (reader.Remaining > 0)
            {
                ReadField(ref reader, row);
            }
        }
    }

    public TraceThread Find(ulong index, ProcessTable processes)
    {
        Row row = rows.GetValueOrDefault(index) ?? throw DecodeException.Damaged("an event refers to a thread that is not there");
        if (row.Thread is null || row.Thread.Process.IsReplaced)
        {
            row.Thread = processes.Thread(processes.Process(row.ProcessId), row.ThreadId);
            row.Thread.Name = row.Name ?? row.Thread.Name;
        }
        return row.Thread;
    }

    public void Remove(ulong index) => rows.Remove(index);

    public void Clear() => rows = [];

    private static void ReadField(ref ByteReader reader, Row row)
    {
        switch ((Field)reader.U8())
        {
            case Field.Name:
                row.Name = reader.Utf8(reader.VarInt());
                break;
            case Field.ProcessId:
                row.ProcessId = reader.VarInt();
                break;
            case Field.ThreadId:
                row.ThreadId = reader.VarInt();
                break;
            case Field.KeyValue:
                reader.Skip((long)reader.VarInt());
                reader.Skip((long)reader.VarInt());
                break;
            default:
                reader.Skip(reader.Remaining); // A later minor version's field has no known length.
                break;
        }
    }
}
