namespace Dotflame.Decoder.Model;

/// <summary>A table beside the metrics, as parallel columns. Its name and theirs are those of the server's model.</summary>
internal sealed class ColumnTable(string name, int? rowCount = null)
{
    public string Name { get; } = name;

    /// <summary>Where its arrays are longer than it is.</summary>
    public int? RowCount { get; } = rowCount;

    /// <summary>Each is an array of bytes, integers or doubles, a function that makes one, or a <see cref="ComputedColumn"/>.</summary>
    public List<(string Name, object Values, bool HoldsNodes)> Columns { get; } = [];

    public ColumnTable With(string column, Array values) => Add(column, values, false);

    public ColumnTable With(string column, ComputedColumn values) => Add(column, values, false);

    public ColumnTable With(string column, Func<int, int> valueAt) => With(column, new ComputedColumn(RowCount!.Value, valueAt));

    /// <summary>Its values are worked out when it is written, so that a large table has only one column in memory.</summary>
    public ColumnTable With<T>(string column, Func<int, T> valueAt) where T : unmanaged => Add(column, () =>
    {
        T[] values = LargeArrays.Zeroed<T>(RowCount!.Value);
        for (int row = 0; row < values.Length; row++)
        {
            values[row] = valueAt(row);
        }
        return (Array)values;
    }, false);

    /// <summary>A column of nodes is renumbered when it is written.</summary>
    public ColumnTable WithNodes(string column, int[] nodes) => Add(column, nodes, true);

    public ColumnTable WithNodes(string column, ComputedColumn nodes) => Add(column, nodes, true);

    private ColumnTable Add(string column, object values, bool holdsNodes)
    {
        Columns.Add((column, values, holdsNodes));
        return this;
    }
}

/// <summary>Integers that are worked out as they are written, and so take no memory.</summary>
internal sealed record ComputedColumn(int Length, Func<int, int> At);
