import { execa } from 'execa';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { findDotnet } from '../platform/dotnet.ts';
import { greeter, type WaitingRuntime } from './diagnostic-port.ts';
import {
  buildVariable,
  isLaunchedProgram,
  launcherOf,
  testHostPatience,
  withoutBuildServers,
  type Launcher,
} from './launchers.ts';
import type { ProgramStdio, Recorder, StartedProgram } from './recorder-process.ts';
import type { Target } from './recording.ts';

type Launch = Extract<Target, { command: string[] }>;

export interface SuspendedRuntime {
  pid: number;
  resume(): void;
}

export interface Launched extends StartedProgram {
  /** Resolves if the first .NET runtime that the command starts is the SDK, on its way to start another. */
  launcher: Promise<Launcher>;
  /** That other runtime, or else the first, held before any of its code has run. */
  runtime: Promise<SuspendedRuntime>;
  /** Closes the port, and kills the program if it still runs. */
  dispose(): void;
}

const isWindows = process.platform === 'win32';

/** Every .NET descendant inherits the port and waits on it, so all but the one to record are resumed at once. */
function chooser(
  onLauncher: (launcher: Launcher) => void,
  onChosen: (runtime: SuspendedRuntime) => void,
): (runtime: WaitingRuntime) => Promise<void> {
  let firstAsLauncher: Promise<Launcher | undefined> | undefined;
  let hasChosen = false;
  return async (runtime) => {
    const isFirst = !firstAsLauncher;
    const launcher = await (firstAsLauncher ??= runtime.commandLine().then(launcherOf));
    if (launcher && isFirst) onLauncher(launcher);
    const isWanted = launcher ? !isFirst && !hasChosen && (await isLaunchedProgram(launcher, runtime)) : isFirst;
    if (!isWanted || hasChosen) return runtime.resume();
    hasChosen = true;
    onChosen(runtime);
  };
}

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
  if (process.platform === 'linux') {
    const environment = Object.entries({ ...process.env, ...env }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${value}`,
    );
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

export async function launchSuspended(launch: Launch, recorder: Recorder): Promise<Launched> {
  const [program, ...programArguments] = launch.command;
  const executable = which.sync(program, { nothrow: true }) ?? (program === 'dotnet' ? findDotnet() : undefined);
  if (!executable) {
    const remedy = /\.dll$/i.test(program) ? 'put dotnet before it' : 'check its name and that it may be run';
    throw new DotflameError('unreadable', `${program} cannot be started: ${remedy}.`);
  }
  const folder = mkdtempSync(join(tmpdir(), 'dotflame-'));
  const port = isWindows ? basename(folder) : join(folder, 'port');
  const server = createServer((socket) => socket.unref());
  let onLauncher: (launcher: Launcher) => void = () => {};
  const launcher = new Promise<Launcher>((resolve) => (onLauncher = resolve));
  const runtime = new Promise<SuspendedRuntime>((resolve) => {
    const choose = chooser(onLauncher, resolve);
    server.on(
      'connection',
      greeter((waiting) => void choose(waiting)),
    );
  });
  await new Promise<void>((resolve, reject) =>
    server.on('error', reject).listen(isWindows ? `\\\\.\\pipe\\${port}` : port, resolve),
  );

  const env = {
    ...(launcherOf([executable, ...programArguments].join(' ')) && withoutBuildServers),
    ...testHostPatience,
    [buildVariable]: undefined,
    // The JIT then tells what it inlines. The code that it makes stays the same.
    DOTNET_RichDebugInfo: process.env.DOTNET_RichDebugInfo ?? '1',
    DOTNET_DiagnosticPorts: [process.env.DOTNET_DiagnosticPorts, port].filter(Boolean).join(';'),
  };
  const closePort = (): void => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  const started = await start(executable, launch, env, recorder).catch((error: unknown) => {
    closePort();
    throw error;
  });
  if (typeof started === 'string') {
    closePort();
    throw new DotflameError('unreadable', `${program} cannot be started (${started}): check that it may be run.`);
  }
  let hasEnded = false;
  void started.exitCode.then(() => (hasEnded = true));
  const dispose = (): void => {
    closePort();
    try {
      if (!hasEnded) process.kill(started.pid, 'SIGKILL');
    } catch {
      // The recorder has just ended it.
    }
  };
  return { ...started, launcher, runtime, dispose };
}
