import { execa } from 'execa';
import { constants } from 'node:os';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { findDotnet } from '../platform/dotnet.ts';
import { greeter, type WaitingRuntime } from './diagnostic-port.ts';
import { buildVariable, isSdk, isSdkTool, launcherOf, testHostPatience, withoutBuildServers } from './launchers.ts';
import { thisMachine, type ProgramStdio } from './machine.ts';
import type { Recorder, StartedProgram } from './recorder-process.ts';
import type { Target } from './recording.ts';

type Launch = Extract<Target, { command: string[] }>;

export interface SuspendedRuntime {
  pid: number;
  commandLine: string;
  resume(): void;
}

export interface Launched extends StartedProgram {
  /** Resolves at the first of the SDK's own processes, with its command line. */
  sdk: Promise<string>;
  /** Closes the port, and kills the program if it still runs. */
  dispose(): void;
}

const isWindows = process.platform === 'win32';

export const stdioOf = ({ showChildIo, passesInput }: Launch): ProgramStdio =>
  showChildIo ? [0, 1, 2] : [passesInput ? 0 : 'pipe', 'ignore', 'ignore'];

/** Gives the cause if it cannot be started. The recorder ends the program, whatever becomes of this process. */
async function start(
  file: string,
  launch: Launch,
  env: NodeJS.ProcessEnv,
  recorder: Recorder,
): Promise<StartedProgram | string> {
  const programArguments = launch.command.slice(1);
  // Many Linux systems let a process be sampled only by its ancestors.
  if ((launch.machine ?? thisMachine).platform === 'linux') {
    const environment = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
    return recorder.launch({ file, arguments: [file, ...programArguments], environment });
  }
  const child = execa(file, programArguments, {
    reject: false,
    stdio: stdioOf(launch),
    env,
    // Out of reach of Ctrl+C, which would end it before the rundown. On Windows that costs it the console.
    detached: !(isWindows && launch.showChildIo),
    cleanup: false,
    windowsHide: !launch.showChildIo,
  });
  if (child.pid === undefined) return String((await child).code);
  recorder.send({ own: child.pid });
  const exitCode = child.then(({ exitCode, signal }) => exitCode ?? 128 + (signal ? constants.signals[signal] : 0));
  return { pid: child.pid, exitCode };
}

function findProgram(program: string): string {
  const file = which.sync(program, { nothrow: true }) ?? (program === 'dotnet' ? findDotnet() : undefined);
  if (file) return file;
  const remedy = /\.dll$/i.test(program) ? 'put dotnet before it' : 'check its name and that it may be run';
  throw new DotflameError('unreadable', `${program} cannot be started: ${remedy}.`);
}

/** Every .NET descendant inherits a port, and waits there before any of its code has run. `onRuntime` must resume those that it gets. */
export async function launchSuspended(
  launch: Launch,
  recorder: Recorder,
  onRuntime: (runtime: SuspendedRuntime) => void,
): Promise<Launched> {
  const { machine = thisMachine, command } = launch;
  const executable = machine === thisMachine ? findProgram(command[0]) : command[0];
  const line = [executable, ...command.slice(1)].join(' ');
  // One who launches `dotnet build` means the build.
  const meansSdk = isSdk(line) && !launcherOf(line);
  let onSdk: (commandLine: string) => void = () => {};
  const sdk = new Promise<string>((resolve) => (onSdk = resolve));
  let runtimeCount = 0;
  async function sort(runtime: WaitingRuntime): Promise<void> {
    const isMeant = meansSdk && !runtimeCount++;
    const commandLine = await runtime.commandLine();
    if (isMeant || !(await isSdkTool(commandLine, runtime))) return onRuntime({ ...runtime, commandLine });
    onSdk(commandLine);
    runtime.resume();
  }
  const inherited = await machine.environment();
  const port = await machine.listen(greeter(machine, (runtime) => void sort(runtime).catch(runtime.resume)));
  const env = {
    ...testHostPatience,
    // The JIT then tells what it inlines. The code that it makes stays the same.
    DOTNET_RichDebugInfo: '1',
    ...inherited,
    ...(!meansSdk && withoutBuildServers),
    [buildVariable]: undefined,
    DOTNET_DiagnosticPorts: [inherited.DOTNET_DiagnosticPorts, port.address].filter(Boolean).join(';'),
  };
  const started = await start(executable, launch, env, recorder).catch((error: unknown) => {
    port.close();
    throw error;
  });
  if (typeof started === 'string') {
    port.close();
    throw new DotflameError('unreadable', `${command[0]} cannot be started (${started}): check that it may be run.`);
  }
  let hasEnded = false;
  void started.exitCode.then((code) => (hasEnded = code !== undefined));
  const dispose = (): void => {
    port.close();
    try {
      if (!hasEnded && machine === thisMachine) process.kill(started.pid, 'SIGKILL');
    } catch {
      // The recorder has just ended it.
    }
  };
  return { ...started, sdk, dispose };
}
