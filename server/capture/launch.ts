import { execa } from 'execa';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import which from 'which';
import { DotflameError } from '../contract/errors.ts';
import { findDotnet } from '../platform/dotnet.ts';

export interface SuspendedRuntime {
  pid: number;
  resume(): void;
}

export interface Launched {
  pid: number;
  /** The first .NET runtime that the command starts, held before any of its code has run. */
  runtime: Promise<SuspendedRuntime>;
  /** As a shell reports it: 128 and the number, for a signal. */
  exitCode: Promise<number>;
  /** Closes the port, and kills the program if it still runs. */
  dispose(): void;
}

const isWindows = process.platform === 'win32';

// A runtime greets a diagnostic port with 8 bytes of magic, a 16-byte cookie, its process id and 2 spare bytes.
const greetingBytes = 34;
const resumeCommand = Buffer.concat([Buffer.from('DOTNET_IPC_V1\0'), Buffer.from([20, 0, 4, 1, 0, 0])]);

/** Every .NET descendant inherits the port and waits on it, so all but the first are resumed at once. */
function greeter(onFirst: (runtime: SuspendedRuntime) => void): (socket: Socket) => void {
  const seen = new Set<string>();
  return (socket) => {
    let greeting = Buffer.alloc(0);
    socket.on('error', () => socket.destroy());
    socket.on('data', (chunk: Buffer) => {
      greeting = Buffer.concat([greeting, chunk]);
      const cookie = greeting.toString('hex', 8, 24);
      // A runtime connects again after each command.
      if (greeting.length < greetingBytes || seen.has(cookie)) return;
      const resume = (): void => void socket.write(resumeCommand);
      if (seen.add(cookie).size === 1) onFirst({ pid: greeting.readUInt32LE(24), resume });
      else resume();
    });
  };
}

export async function launchSuspended([program, ...programArguments]: string[], showIo: boolean): Promise<Launched> {
  const executable = which.sync(program, { nothrow: true }) ?? (program === 'dotnet' ? findDotnet() : undefined);
  if (!executable) {
    const remedy = /\.dll$/i.test(program) ? 'put dotnet before it' : 'check its name and that it may be run';
    throw new DotflameError('unreadable', `${program} cannot be started: ${remedy}.`);
  }
  const folder = mkdtempSync(join(tmpdir(), 'dotflame-'));
  const port = isWindows ? basename(folder) : join(folder, 'port');
  const server = createServer((socket) => socket.unref());
  const runtime = new Promise<SuspendedRuntime>((resolve) => server.on('connection', greeter(resolve)));
  await new Promise<void>((resolve, reject) =>
    server.on('error', reject).listen(isWindows ? `\\\\.\\pipe\\${port}` : port, resolve),
  );

  const child = execa(executable, programArguments, {
    reject: false,
    stdio: showIo ? 'inherit' : 'ignore',
    env: { DOTNET_DiagnosticPorts: [process.env.DOTNET_DiagnosticPorts, port].filter(Boolean).join(';') },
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
  return { pid: child.pid, runtime, exitCode, dispose };
}
