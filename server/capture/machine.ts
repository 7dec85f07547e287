import { execa } from 'execa';
import { closeSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { devNull, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex, Readable, Writable } from 'node:stream';
import { systemCodeOf } from '../contract/errors.ts';
import { helperCommand, lacksRuntime, runtimeMissing } from '../platform/dotnet.ts';

/** For a program to launch. The pipe stays open, since many a program ends with its input. */
export type ProgramStdio = [input: 0 | 'pipe', output: 1 | 'ignore', errors: 2 | 'ignore'];

export interface HelperOptions {
  env?: Record<string, string>;
  timeoutMs?: number;
  programStdio?: ProgramStdio;
}

export interface HelperEnd {
  exitCode?: number;
  signal?: string;
  timedOut?: boolean;
}

export interface Helper {
  input: Writable;
  output: Readable;
  /** Rejects if it could not be run, or its machine was lost. */
  ended: Promise<HelperEnd>;
}

export interface Port {
  /** As DOTNET_DiagnosticPorts takes it. */
  address: string;
  close(): void;
}

/** Where a program runs, and with it the helper that reaches it. */
export interface Machine {
  platform: NodeJS.Platform;
  start(words: string[], options?: HelperOptions): Helper;
  probe(pid: number): Promise<'running' | 'denied' | 'ended'>;
  /** Empty if it cannot be read. */
  read(path: string): Promise<string>;
  /** Of a program that is launched there. */
  environment(): Promise<NodeJS.ProcessEnv>;
  listen(onConnection: (socket: Duplex) => void): Promise<Port>;
}

/** Without a machine, it is this one. */
export interface Place {
  machine?: Machine;
}

export const thisMachine: Machine = {
  platform: process.platform,
  start(words, { env, timeoutMs, programStdio } = {}) {
    const [dotnet, helper] = helperCommand();
    const passed = process.platform === 'linux' ? (programStdio ?? []) : [];
    // Beyond the first three, a descriptor that is ignored is closed.
    const nowhere = openSync(devNull, 'w');
    const child = execa(dotnet, [helper, ...words], {
      reject: false,
      // So that Ctrl+C reaches only this process, which then stops it in order, and Ctrl+Z cannot stop it while it holds a program.
      detached: true,
      windowsHide: true,
      buffer: { stdout: false },
      // Nobody records a helper, and one that is confined could not remove its port.
      env: { ...env, DOTNET_EnableDiagnostics: '0' },
      timeout: timeoutMs,
      stdio: ['pipe', 'pipe', 'pipe', ...passed.map((each) => (each === 'ignore' ? nowhere : each))] as [
        'pipe',
        'pipe',
        'pipe',
      ],
    });
    closeSync(nowhere);
    const ended = child.then((end) =>
      end.failed && lacksRuntime(end.stderr) ? Promise.reject(runtimeMissing()) : end,
    );
    return { input: child.stdin, output: child.stdout, ended };
  },
  async probe(pid) {
    try {
      process.kill(pid, 0);
      return 'running';
    } catch (error) {
      return systemCodeOf(error) === 'EPERM' ? 'denied' : 'ended';
    }
  },
  read: (path) => readFile(path, 'utf8').catch(() => ''),
  environment: async () => process.env,
  async listen(onConnection) {
    const isWindows = process.platform === 'win32';
    const folder = mkdtempSync(join(tmpdir(), 'dotflame-'));
    const address = isWindows ? basename(folder) : join(folder, 'port');
    const server = createServer((socket) => onConnection(socket.unref()));
    await new Promise<void>((resolve, reject) =>
      server.on('error', reject).listen(isWindows ? `\\\\.\\pipe\\${address}` : address, resolve),
    );
    return {
      address,
      close() {
        server.close();
        rmSync(folder, { recursive: true, force: true });
      },
    };
  },
};

/** Passes on each line that is a JSON object. The runtime itself may print others, for example when a diagnostics setting is on. */
export function onMessages<Message>(output: Readable, listener: (message: Message) => void): void {
  createInterface({ input: output }).on('line', (line) => {
    try {
      if (line.startsWith('{"')) listener(JSON.parse(line) as Message);
    } catch {
      // A line may be torn, and another machine may send anything.
    }
  });
}

/** Runs a helper that takes no orders. Of each field of its messages, the last counts. */
export async function askHelper<Answer extends object>(
  machine: Machine,
  words: string[],
  timeoutMs?: number,
): Promise<Partial<Answer> & { end: HelperEnd }> {
  const { input, output, ended } = machine.start(words, { timeoutMs });
  let answer: Partial<Answer> = {};
  onMessages<Answer>(output, (message) => (answer = { ...answer, ...message }));
  input.end();
  const end = await ended;
  return { ...answer, end };
}
