using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;

// Stands for a large service that has run for a while: it holds many compiled methods, and still compiles one now and then.
// Each line of input is answered with the longest pauses since the line before: of plain work, and of a first call.
const int WarmMethods = 60_000;
const int MethodsInType = 500;
ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Service"), AssemblyBuilderAccess.Run).DefineDynamicModule("Service");
IEnumerator<MethodInfo> cold = Enumerable.Range(0, 2 * WarmMethods / MethodsInType).SelectMany(DefineType).ToList().GetEnumerator();
for (int count = 0; count < WarmMethods; count++)
{
    CallNext();
}

var worstMs = new double[2];
object? kept = null;
Watch(0, restMs: 1, () => kept = new byte[20_000]);
Watch(1, restMs: 20, CallNext);
while (Console.ReadLine() is not null)
{
    Console.WriteLine(FormattableString.Invariant($"{Interlocked.Exchange(ref worstMs[0], 0)} {Interlocked.Exchange(ref worstMs[1], 0)}"));
}

void CallNext()
{
    if (cold.MoveNext())
    {
        cold.Current.CreateDelegate<Func<int, int>>()(1);
    }
}

void Watch(int kind, int restMs, Action work) => new Thread(() =>
{
    for (long start = Stopwatch.GetTimestamp(); ; start = Stopwatch.GetTimestamp())
    {
        Thread.Sleep(restMs);
        work();
        double pauseMs = Stopwatch.GetElapsedTime(start).TotalMilliseconds - restMs;
        worstMs[kind] = Math.Max(pauseMs, worstMs[kind]);
    }
})
{ IsBackground = true }.Start();

MethodInfo[] DefineType(int number)
{
    TypeBuilder type = module.DefineType($"Service.Orders.Handlers{number}", TypeAttributes.Public);
    for (int index = 0; index < MethodsInType; index++)
    {
        ILGenerator code = type.DefineMethod($"Handle{index}", MethodAttributes.Public | MethodAttributes.Static, typeof(int), [typeof(int)]).GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ret);
    }
    return type.CreateType().GetMethods(BindingFlags.Public | BindingFlags.Static);
}
