using System.Runtime.CompilerServices;

namespace Dotflame.Decoder.Dtp;

/// <summary>
/// Sums a thread's nodes by function id and compares the sums with dotTrace's own (section 0x1102).
/// That has an entry for each function with two or more nodes, whose total covers only the outermost ones.
/// If dotTrace changes its layout, this check fails instead of wrong numbers being shown.
/// </summary>
internal sealed class TotalsCheck
{
    private struct Sums
    {
        public ulong OwnTicks;
        public ulong TotalTicks;
        public ulong Count;
        public int Nodes;
        public int OpenNodes;
        public bool Compared;
    }

    private readonly List<int> usedIndexes = [];
    private Sums[] sums = new Sums[256];

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Enter(int idIndex, in StoredNode node)
    {
        if (idIndex >= sums.Length)
        {
            Array.Resize(ref sums, idIndex * 2);
        }
        ref Sums sum = ref sums[idIndex];
        if (sum.Nodes++ == 0)
        {
            usedIndexes.Add(idIndex);
        }
        sum.OwnTicks += node.OwnTicks;
        sum.Count += node.Count;
        if (sum.OpenNodes++ == 0)
        {
            sum.TotalTicks += node.TotalTicks; // Recursion counts once.
        }
    }

    public void Leave(int idIndex) => sums[idIndex].OpenNodes--;

    public void VerifyAndReset(ThreadSection thread, FunctionIds functions)
    {
        var reader = new ByteReader(thread.Totals.ReadAll());
        int listWidth = reader.U8();
        int offsetWidth = reader.U8();
        byte timeWidth = reader.U8();
        for (uint left = reader.U32(); left > 0; left--)
        {
            uint id = reader.U32();
            reader.Skip(listWidth);
            var stored = (reader.Unsigned(thread.Width(timeWidth)), reader.U64(), reader.U64());
            reader.Skip(2 * offsetWidth + 1);
            int index = functions.Find(id);
            if (index < 0 || stored != (sums[index].OwnTicks, sums[index].TotalTicks, sums[index].Count))
            {
                throw thread.FailedCheck($"the totals of function 0x{id:X8} differ from its nodes");
            }
            sums[index].Compared = true;
        }

        bool incomplete = false;
        foreach (int index in usedIndexes)
        {
            incomplete |= sums[index].Nodes > 1 && !sums[index].Compared;
            sums[index] = default;
        }
        usedIndexes.Clear();
        if (incomplete || reader.Remaining != 0)
        {
            throw thread.FailedCheck("its totals do not list the functions of its tree");
        }
    }
}
