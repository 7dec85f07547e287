using System.Security.Cryptography;

namespace Cases.Development;

internal sealed class PartnerApi : ServiceCase
{
    public override Truth Truth => new(
        "The API key is stretched with PBKDF2 on every request: heavy work in native code.",
        ["ApiKeys.IsValid", "ApiKeys.Stretch", "PartnerApi.Map"]);

    public override Load[] Loads => [new("/stock/17?key=example", Clients: 1, PauseMs: 2)];

    protected override void Map(WebApplication app)
    {
        var keys = new ApiKeys("example");
        app.MapGet("/stock/{article}", (int article, string key) =>
        {
            bool isValid;
            using (Cause.Time())
            {
                isValid = keys.IsValid(key);
            }
            return isValid ? Results.Ok(new { Article = article, InStock = article % 7 }) : Results.Unauthorized();
        });
    }
}

internal sealed class ApiKeys
{
    private readonly byte[] salt = RandomNumberGenerator.GetBytes(16);
    private readonly byte[] expected;

    public ApiKeys(string key) => expected = Stretch(key);

    public bool IsValid(string key) => CryptographicOperations.FixedTimeEquals(Stretch(key), expected);

    private byte[] Stretch(string key) => Rfc2898DeriveBytes.Pbkdf2(key, salt, 20_000, HashAlgorithmName.SHA256, 32);
}
