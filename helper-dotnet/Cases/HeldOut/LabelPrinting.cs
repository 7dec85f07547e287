using System.Net.Sockets;
using System.Text;

namespace Cases.HeldOut;

internal sealed class LabelPrinting : SteadyCase
{
    public override Truth Truth => new(
        "After each label the thread sleeps for a fixed 40 ms, though the printer answers in about 2 ms.",
        ["LabelPrinter.Print", "LabelPrinter.AwaitPrinter", "LabelPrinting.Run"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        using var client = new TcpClient(AddressFamily.InterNetwork) { NoDelay = true };
        client.Connect(Dependencies.Lines);
        var printer = new LabelPrinter(client.GetStream(), Cause);
        for (long parcel = 1; ; parcel++)
        {
            using (Work.Time())
            {
                printer.Print($"^XA^FO50,50^BCN,100^FD{parcel:D12}^FS^XZ");
            }
        }
    }
}

internal sealed class LabelPrinter(NetworkStream stream, Tally pauses)
{
    private readonly StreamReader replies = new(stream);

    public void Print(string label)
    {
        stream.Write(Encoding.ASCII.GetBytes($"2 {label}\n"));
        AwaitPrinter();
        if (replies.ReadLine() is null)
        {
            throw new IOException("The printer closed the connection.");
        }
    }

    private void AwaitPrinter()
    {
        using (pauses.Time())
        {
            // The oldest printers needed this long.
            Thread.Sleep(40);
        }
    }
}
