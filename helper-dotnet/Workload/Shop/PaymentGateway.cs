namespace Workload.Shop;

/// <summary>Stands for a remote service: a little work, then a wait that holds no thread.</summary>
internal sealed class PaymentGateway
{
    public async Task<string> ChargeAsync(int customerId, decimal amount)
    {
        string reference = $"{customerId}-{amount}-{Guid.NewGuid():N}";
        await Task.Delay(TimeSpan.FromMilliseconds(8));
        return reference;
    }
}
