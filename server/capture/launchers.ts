import type { WaitingRuntime } from './diagnostic-port.ts';

/** The dotnet host, its own options, and then a verb of the SDK or a file. */
const hostCommand = /^(?:.*?[\\/])?"?dotnet(?:\.exe)?"?\s+(?:(?:-d|--diagnostics)\s+)?(\S+)/i;
const sdkFile = /[\\/]sdk[\\/]\d+\.\d+\.\d+[^\\/]*[\\/]/i;
/** That of VSTest, or a test program of Microsoft.Testing.Platform. */
const testHost = /[\\/]testhost(?:\.\w+)*\.(?:dll|exe)\b|\sdotnettestcli\b|\s--internal-msbuild-node\b/i;

/** The SDK sets it for a build, and so for every tool that a build starts, but not for the program. */
export const buildVariable = 'MSBuildLoadMicrosoftTargetsReadOnly';

/** Build servers would outlive the recording with our port in their environment, and what they start would wait on it. */
export const withoutBuildServers = {
  MSBUILDDISABLENODEREUSE: '1',
  DOTNET_CLI_USE_MSBUILD_SERVER: '0',
  UseSharedCompilation: 'false',
};

/** VSTest kills its host 100 ms after the last test, which would be in the middle of the rundown. */
export const testHostPatience = {
  VSTEST_TESTHOST_SHUTDOWN_TIMEOUT: '60000',
};

export type Launcher = 'run' | 'test' | 'watch';

/** Which command of the SDK this is, if it is one that starts the user's program. `dotnet App.cs` is short for run. */
export function launcherOf(commandLine: string): Launcher | undefined {
  const verb = hostCommand.exec(commandLine)?.[1] ?? '';
  if (verb === 'run' || verb === 'test' || verb === 'watch') return verb;
  return /\.cs"?$/i.test(verb) ? 'run' : undefined;
}

/** Whether it runs a command of the SDK, or a file in it. */
export function isSdk(commandLine: string): boolean {
  const verb = hostCommand.exec(commandLine)?.[1] ?? 'exec';
  const asksAboutIt = /^--(version|info|list-)/.test(verb);
  return (
    asksAboutIt ||
    sdkFile.test(commandLine) ||
    (/^[a-z][a-z-]*$/.test(verb) && verb !== 'exec') ||
    !!launcherOf(commandLine)
  );
}

/** Whether a process belongs to the SDK or to a build, and not to what the user wants to see. */
export const isSdkTool = async (commandLine: string, runtime: Pick<WaitingRuntime, 'hasVariable'>): Promise<boolean> =>
  !testHost.test(commandLine) && (isSdk(commandLine) || runtime.hasVariable(buildVariable));

/** For `dotnet exec x.dll`, this is x. */
export function programOf(commandLine: string): string {
  const words =
    commandLine.match(/"[^"]*"|\S+/g)?.map((word) => word.replaceAll('"', '').replace(/.*[\\/]/s, '')) ?? [];
  const assembly = hostCommand.test(commandLine) && words.find((word) => /\.dll$/i.test(word));
  return (assembly || words[0] || 'process').replace(/\.(dll|exe)$/i, '');
}

/** BenchmarkDotNet starts a process for each benchmark, and names it there. */
export const benchmarkOf = (commandLine: string): string | undefined =>
  /\s--benchmarkName\s+"?(.+?)"?\s+--job\s/.exec(commandLine)?.[1];
