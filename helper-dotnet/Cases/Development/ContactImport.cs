namespace Cases.Development;

internal sealed class ContactImport : SteadyCase
{
    public override Truth Truth => new(
        "Duplicates are found by comparing each contact with every one that was kept: a quadratic loop.",
        ["ContactImporter.RemoveDuplicates", "Contact.IsSamePerson"]);

    protected override void Run()
    {
        using var housekeeping = new Housekeeping();
        var random = new Random(1);
        string[] lines = [.. Enumerable.Range(0, 1200).Select(_ => random.Next(5000)).Select(id => $"Person {id};person{id:D4}@example.com")];
        while (true)
        {
            using (Work.Time())
            {
                List<Contact> contacts = ContactImporter.Parse(lines);
                using (Cause.Time())
                {
                    contacts = ContactImporter.RemoveDuplicates(contacts);
                }
                ContactImporter.Save(contacts, TextWriter.Null);
            }
        }
    }
}

internal sealed record Contact(string Name, string Email)
{
    public bool IsSamePerson(Contact other) => string.Equals(Email, other.Email, StringComparison.OrdinalIgnoreCase);
}

internal static class ContactImporter
{
    public static List<Contact> Parse(string[] lines) => [.. lines.Select(line => line.Split(';')).Select(cells => new Contact(cells[0], cells[1]))];

    public static List<Contact> RemoveDuplicates(List<Contact> contacts)
    {
        var kept = new List<Contact>();
        foreach (Contact contact in contacts)
        {
            if (!kept.Any(other => other.IsSamePerson(contact)))
            {
                kept.Add(contact);
            }
        }
        return kept;
    }

    public static void Save(List<Contact> contacts, TextWriter output)
    {
        foreach (Contact contact in contacts)
        {
            output.WriteLine($"{contact.Name} <{contact.Email}>");
        }
    }
}
