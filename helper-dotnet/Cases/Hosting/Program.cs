using System.Text.Json.Nodes;

namespace Cases.Hosting;

internal static class Program
{
    private static int Main(string[] args)
    {
        if (args is ["list"])
        {
            Console.WriteLine(new JsonArray([.. Catalog.All().Select(program => program.Describe())]).ToJsonString());
            return 0;
        }
        if (args.Length == 0 || Catalog.Find(args[0]) is not Case chosen)
        {
            Console.Error.WriteLine($"Usage: Cases list | NAME [ARGUMENT]. Names: {string.Join(", ", Catalog.All().Select(program => program.Name))}.");
            return 2;
        }
        chosen.Execute(args[1..]);
        return 0;
    }
}
