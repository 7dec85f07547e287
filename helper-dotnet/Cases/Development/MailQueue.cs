using System.Collections.Concurrent;
using System.Net;

namespace Cases.Development;

/// <summary>Four consumers that keep up with their queue with ease.</summary>
internal sealed class MailQueue : SteadyCase
{
    private readonly BlockingCollection<string> recipients = new(boundedCapacity: 100);

    public override Truth Truth => Truth.Healthy;

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        for (int number = 1; number <= 4; number++)
        {
            Threads.Start($"Mailer {number}", SendMails);
        }
        for (long customer = 0; ; customer++)
        {
            recipients.Add($"customer{customer}@example.com");
            Thread.Sleep(10);
        }
    }

    private void SendMails()
    {
        foreach (string recipient in recipients.GetConsumingEnumerable())
        {
            using (Work.Time())
            {
                TextWriter.Null.Write($"To: {recipient}\r\nDate: {DateTime.UtcNow:R}\r\n\r\n<p>Hello {WebUtility.HtmlEncode(recipient)}, your parcel is on its way.</p>");
            }
        }
    }
}
