namespace Cases.HeldOut;

internal sealed class InvoiceNumbering : SteadyCase
{
    public override Truth Truth => new(
        "Five workers queue for the write side of one reader-writer lock, which is held during a synchronous HTTP call.",
        ["InvoiceRegister.Register", "InvoiceRegister.FetchStamp", "InvoiceNumbering.IssueInvoices"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        using HttpClient taxOffice = Dependencies.NewHttpClient();
        using var register = new InvoiceRegister(taxOffice);
        Thread[] workers = [.. Enumerable.Range(1, 5).Select(number => Threads.Start($"Billing {number}", () => IssueInvoices(register, new Random(number))))];
        Array.ForEach(workers, worker => worker.Join());
    }

    private void IssueInvoices(InvoiceRegister register, Random random)
    {
        while (true)
        {
            using (Work.Time())
            {
                int customer = random.Next(500);
                decimal total = Enumerable.Range(0, 12).Sum(_ => random.Next(100, 9000) / 100m);
                string number;
                using (Cause.Time())
                {
                    number = register.Register(customer);
                }
                TextWriter.Null.WriteLine($"{number};{customer};{total:F2}");
            }
        }
    }
}

internal sealed class InvoiceRegister(HttpClient taxOffice) : IDisposable
{
    private readonly ReaderWriterLockSlim gate = new();
    private readonly Dictionary<int, string> latestByCustomer = [];
    private long sequence;

    public string Register(int customer)
    {
        gate.EnterWriteLock();
        try
        {
            return latestByCustomer[customer] = $"INV-{++sequence:D8}-{FetchStamp()}";
        }
        finally
        {
            gate.ExitWriteLock();
        }
    }

    public void Dispose() => gate.Dispose();

    private string FetchStamp()
    {
        using var request = new HttpRequestMessage(HttpMethod.Get, "/slow?ms=12");
        using HttpResponseMessage response = taxOffice.Send(request);
        using var reader = new StreamReader(response.Content.ReadAsStream());
        return reader.ReadToEnd();
    }
}
