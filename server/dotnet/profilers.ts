/** Programs that record traces. Several are .NET programs themselves, and busy while they do. */
export const isProfiler = (program: string): boolean =>
  /^(perfview\w*|perfcollect|perf|wpr|wprui|xperf|\w*standardcollector.*|vsdiagnostics|dotnet-(trace|counters|monitor|gcdump|stack)|dotflame-helper|jetbrains\..*|dottrace)(\.exe|\.dll)?$/i.test(
    program,
  );
