using System.Text.RegularExpressions;

namespace Cases.Regression;

internal sealed class OrdersValidate : ServiceCase
{
    public override Truth Truth => new("A regular expression is compiled again for each request.", ["EmailValidator.IsValid"], "JIT");

    public override Load[] Loads => [new("/validate?email=someone@example.com", Clients: 1, PauseMs: 5)];

    protected override TimeSpan LongestWarmUp => TimeSpan.FromSeconds(10);

    protected override void AddServices(IServiceCollection services) => services.AddScoped<EmailValidator>();

    protected override void Map(WebApplication app) => app.MapGet("/validate", (EmailValidator validator, string email) => validator.IsValid(email));
}

internal sealed class EmailValidator
{
    public bool IsValid(string email) => new Regex(@"^[\w.+-]+@([a-z0-9-]+\.)+[a-z]{2,}$", RegexOptions.Compiled | RegexOptions.IgnoreCase).IsMatch(email);
}
