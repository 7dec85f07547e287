#if NET8_0
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
#else
using System.Reflection;
#endif

namespace Cases.Sampler;

/// <summary>Runs csc.dll on 70,000 lines, in this process so that it can be warmed up: deep stacks, and much precompiled code.</summary>
internal sealed class Compiler
{
    private const int Files = 100;
    private const int ClassesPerFile = 28;

    private readonly string[] arguments;

    public Compiler()
    {
        string framework = Path.GetDirectoryName(typeof(object).Assembly.Location)!;
        string[] references = ["System.Private.CoreLib", "System.Runtime", "System.Collections", "System.Linq"];
        arguments =
        [
            "-nologo", "-noconfig", "-nostdlib", "-optimize", "-nullable:enable", "-target:library", "-out:Generated.dll",
            .. references.Select(name => $"-reference:{Path.Combine(framework, name)}.dll"),
            .. Enumerable.Range(0, Files).Select(WriteFile),
        ];
    }

    public void Step()
    {
        if (Compile(arguments) != 0)
        {
            throw new InvalidOperationException("The generated code did not compile.");
        }
    }

#if NET8_0
    private static int Compile(string[] arguments)
    {
        CSharpCommandLineArguments parsed = CSharpCommandLineParser.Default.Parse(arguments, Environment.CurrentDirectory, null);
        var compilation = CSharpCompilation.Create(
            parsed.CompilationName,
            parsed.SourceFiles.Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file.Path))),
            parsed.MetadataReferences.Select(reference => MetadataReference.CreateFromFile(reference.Reference)),
            parsed.CompilationOptions);
        return compilation.Emit(new MemoryStream()).Success ? 0 : 1;
    }
#else
    private static int Compile(string[] arguments) =>
        (int)Assembly.LoadFrom((string)AppContext.GetData("Compiler")!).EntryPoint!.Invoke(null, [arguments])!;
#endif

    private static string WriteFile(int number)
    {
        string file = $"Generated{number}.cs";
        string head = $"using System; using System.Collections.Generic; using System.Linq; namespace Generated{number};\n";
        File.WriteAllText(file, head + string.Concat(Enumerable.Range(0, ClassesPerFile).Select(ClassText)));
        return file;
    }

    private static string ClassText(int number) => $$"""
        public class Account{{number}}
        {
            private readonly List<int> amounts = new();
            public string? Name { get; set; }
            public int Total(int limit)
            {
                int total = {{number}};
                foreach (int amount in amounts)
                {
                    total += amount > limit ? limit : amount * {{number + 2}};
                }
                return total;
            }
            public int Count(int least) => amounts.Where(amount => amount > least).Count();
            public string Describe(object value)
            {
                return value switch
                {
                    int amount when amount > {{number}} => $"{Name}: {Total(amount)}",
                    string text => text + Name?.Length,
                    _ => "nothing",
                };
            }
        }


        """;
}
