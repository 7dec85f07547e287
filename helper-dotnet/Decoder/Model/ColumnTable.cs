namespace Dotflame.Decoder.Model;

/// <summary>A table beside the metrics, as parallel columns. Its name and theirs are those of the server's model.</summary>
internal sealed class ColumnTable(string name)
{
    public string Name { get; } = name;

    /// <summary>Each array is of bytes, integers or doubles. A column of nodes is renumbered when it is written.</summary>
    public List<(string Name, Array Values, bool HoldsNodes)> Columns { get; } = [];

    public ColumnTable With(string column, Array values)
    {
        Columns.Add((column, values, false));
        return this;
    }

    public ColumnTable WithNodes(string column, int[] nodes)
    {
        Columns.Add((column, nodes, true));
        return this;
    }
}
