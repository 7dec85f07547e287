namespace Cases.Development;

internal sealed class LedgerPosting : SteadyCase
{
    public override Truth Truth => new(
        "Six workers queue for one lock, which is held while the whole ledger is checked.",
        ["Ledger.Post", "Ledger.CheckBalances"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        var ledger = new Ledger(accounts: 40_000);
        Thread[] workers = [.. Enumerable.Range(1, 6).Select(number => Threads.Start($"Poster {number}", () => PostTransfers(ledger, new Random(number))))];
        Array.ForEach(workers, worker => worker.Join());
    }

    private void PostTransfers(Ledger ledger, Random random)
    {
        while (true)
        {
            using (Work.Time())
            {
                var transfer = new Transfer(random.Next(ledger.Accounts), random.Next(ledger.Accounts), random.Next(1, 10_000) / 100m);
                using (Cause.Time())
                {
                    ledger.Post(transfer);
                }
            }
        }
    }
}

internal sealed record Transfer(int From, int To, decimal Amount);

internal sealed class Ledger(int accounts)
{
    private readonly object gate = new();
    private readonly decimal[] balances = new decimal[accounts];

    public int Accounts => balances.Length;

    public void Post(Transfer transfer)
    {
        lock (gate)
        {
            balances[transfer.From] -= transfer.Amount;
            balances[transfer.To] += transfer.Amount;
            CheckBalances();
        }
    }

    private void CheckBalances()
    {
        decimal total = 0;
        foreach (decimal balance in balances)
        {
            total += balance;
        }
        if (total != 0)
        {
            throw new InvalidOperationException($"The ledger is out of balance by {total}.");
        }
    }
}
