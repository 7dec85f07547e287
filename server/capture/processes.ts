import { execa } from 'execa';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { helperCommand, lacksRuntime, runtimeMissing } from '../platform/dotnet.ts';

export interface DotnetProcess {
  pid: number;
  /** For `dotnet x.dll`, this is x. */
  name: string;
  commandLine: string;
  /** Whether there is evidence that it hosts ASP.NET Core. */
  isWebServer: boolean;
}

interface HelperAnswer {
  processes?: DotnetProcess[];
  error?: { message: string };
}

/** The .NET processes that this user can record, without dotflame's own helpers. */
export async function listProcesses(): Promise<DotnetProcess[]> {
  const [dotnet, helper] = helperCommand();
  const { failed, stdout, stderr } = await execa(dotnet, [helper, 'ps'], { reject: false, windowsHide: true });
  if (failed && lacksRuntime(stderr)) throw runtimeMissing();
  // The runtime itself may print, for example when a diagnostics setting is on.
  const answer = stdout.split('\n').find((line) => /^\{"(processes|error)"/.test(line));
  const { processes, error } = JSON.parse(answer ?? '{}') as HelperAnswer;
  if (processes) return processes;
  throw new DotflameError('unreadable', error?.message ?? 'The .NET processes could not be listed: try again.');
}

/** The one process of that name, in any case, if there is one. Several are an error. */
export async function processNamed(name: string): Promise<DotnetProcess | undefined> {
  const wanted = name.replace(/\.(dll|exe)$/i, '').toLowerCase();
  const matches = (await listProcesses()).filter((each) => each.name.toLowerCase() === wanted);
  if (matches.length <= 1) return matches[0];
  const candidates = matches.map(({ pid, commandLine }) => `${pid} (${commandLine.slice(0, 120)})`).join(', ');
  throw new DotflameError(
    'unreadable',
    `${matches.length} .NET processes are named ${name}: choose with --process-id from ${candidates}.`,
  );
}

export async function findProcessByName(name: string): Promise<DotnetProcess> {
  const found = await processNamed(name);
  if (found) return found;
  throw new DotflameError('unreadable', `No .NET process of yours is named ${name}: see dotflame ps.`);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function requireOwnProcess(pid: number): number {
  try {
    // Ids below 1 stand for groups of processes.
    if (pid > 0 && process.kill(pid, 0)) return pid;
  } catch (error) {
    if (systemCodeOf(error) === 'EPERM')
      throw new DotflameError('unreadable', `Process ${pid} belongs to another user: run dotflame as that user.`);
  }
  throw new DotflameError('unreadable', `There is no process ${pid}: see dotflame ps.`);
}

/** The id of a running process of this user's. */
export const findOwnProcess = async (target: { pid: number } | { name: string }): Promise<number> =>
  requireOwnProcess(('pid' in target ? target : await findProcessByName(target.name)).pid);

export async function requireProcess(pid: number): Promise<DotnetProcess> {
  const found = (await listProcesses()).find((each) => each.pid === pid);
  if (found) return found;
  throw new DotflameError('not-found', `Process ${pid} has ended, or is not a .NET process of yours: choose another.`);
}
