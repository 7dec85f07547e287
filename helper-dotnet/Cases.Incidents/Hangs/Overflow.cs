namespace Incidents;

/// <summary>A category is its own parent.</summary>
internal static class Overflow
{
    private sealed class Category
    {
        public Category? Parent { get; set; }

        public int Depth()
        {
            int above = Parent?.Depth() ?? 0;
            return above + 1;
        }
    }

    public static void Run()
    {
        var category = new Category();
        category.Parent = category;
        Console.WriteLine(category.Depth());
    }
}
