import { Role, type FrameRule } from '../frame-roles.ts';

/**
 * Work whose result is meant to be kept. Look-ups in a cache of such results are left out. Checked against the
 * assemblies of .NET 10, Roslyn's compiler and Newtonsoft.Json.
 */
export const codeBuildingRules: FrameRule[] = [
  [
    Role.buildsRegex,
    'System.Text.RegularExpressions.',
    `Regex..ctor Regex.Init Regex.Compile RegexParser.Parse RegexParser.ScanRegex RegexParser.CountCaptures RegexWriter.*
     RegexCompiler.* RegexLWCGCompiler.* RegexTreeAnalyzer.* RegexFindOptimizations..ctor RegexInterpreterFactory..ctor
     CompiledRegexRunnerFactory.CreateInstance Symbolic.SymbolicRegexRunnerFactory..ctor`,
  ],
  // Not DynamicMethod.CreateDelegate: a compiled expression calls that for each of its closures, and compiles nothing.
  [
    Role.buildsCode,
    'System.',
    `Linq.Expressions.Expression.Compile Linq.Expressions.LambdaExpression.Compile
     Linq.Expressions.Compiler.LambdaCompiler.* Linq.Expressions.Interpreter.LightCompiler.*
     Reflection.Emit.DynamicMethod..ctor Reflection.Emit.DynamicILGenerator.* Reflection.Emit.*TypeBuilder.CreateType*
     Reflection.Emit.AssemblyBuilder.DefineDynamicAssembly Xml.Serialization.TempAssembly..ctor
     Xml.Serialization.TempAssembly.Generate* Xml.Serialization.XmlSerializer.GenerateTempAssembly
     Xml.Serialization.XmlReflectionImporter.Import* Xml.Xsl.XslCompiledTransform.Load*
     CodeDom.Compiler.CodeDomProvider.CompileAssemblyFrom*`,
  ],
  [
    Role.buildsCode,
    'System.Text.Json.',
    `JsonSerializerOptions.GetTypeInfoNoCaching Serialization.Metadata.DefaultJsonTypeInfoResolver.*
     Serialization.Metadata.JsonTypeInfo.Configure* Serialization.Metadata.ReflectionEmitMemberAccessor.*`,
  ],
  [
    Role.buildsCode,
    'Microsoft.',
    `CodeAnalysis.Compilation.Emit CodeAnalysis.CSharp.CSharpCompilation.Create CodeAnalysis.Scripting.Script.Compile
     CodeAnalysis.Scripting.Script.GetExecutor CodeAnalysis.Scripting.ScriptBuilder.*
     EntityFrameworkCore.Query.Internal.QueryCompiler.CompileQueryCore
     EntityFrameworkCore.Query.QueryCompilationContext.CreateQueryExecutor*
     EntityFrameworkCore.Infrastructure.ModelSource.CreateModel`,
  ],
  [
    Role.buildsCode,
    '',
    `AutoMapper.MapperConfiguration..ctor AutoMapper.MapperConfiguration.CompileMappings
     AutoMapper.Execution.TypeMapPlanBuilder.* Newtonsoft.Json.Serialization.DefaultContractResolver.CreateContract
     Castle.DynamicProxy.Generators.*.GenerateType`,
  ],
];
