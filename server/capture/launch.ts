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

export interface SuspendedRuntime {
  pid: number;
  resume(): void;
}

export interface Launched {
  pid: number;
  /** Resolves if the first .NET runtime that the command starts is the SDK, on its way to start another. */
  launcher: Promise<Launcher>;
  /** That other runtime, or else the first, held before any of its code has run. */
  runtime: Promise<SuspendedRuntime>;
  /** As a shell reports it: 128 and the number, for a signal. */
  exitCode: Promise<number>;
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

export async function launchSuspended(
  [program, ...programArguments]: string[],
  showIo: boolean,
  passesInput = false,
): Promise<Launched> {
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

  const child = execa(executable, programArguments, {
    reject: false,
    // A pipe that stays open, since many a program ends with its input.
    stdio: showIo ? 'inherit' : [passesInput ? 'inherit' : 'pipe', 'ignore', 'ignore'],
    env: {
      ...(launcherOf([executable, ...programArguments].join(' ')) && withoutBuildServers),
      ...testHostPatience,
      [buildVariable]: undefined,
      DOTNET_DiagnosticPorts: [process.env.DOTNET_DiagnosticPorts, port].filter(Boolean).join(';'),
    },
    // Out of reach of Ctrl+C, which would end it before the rundown. On Windows that costs it the console.
    detached: !(isWindows && showIo),
    cleanup: false,
    windowsHide: !showIo,
  });
  const dispose = (): void => {
    child.kill('SIGKILL');
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
  if (child.pid === undefined) {
    const { code } = await child;
    dispose();
    throw new DotflameError('unreadable', `${program} cannot be started (${code}): check that it may be run.`);
  }
  const exitCode = child.then(({ exitCode, signal }) => exitCode ?? 128 + (signal ? constants.signals[signal] : 0));
  return { pid: child.pid, launcher, runtime, exitCode, dispose };
}
