import { execa } from 'execa';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from './machine.ts';

/** A runtime that has connected to our port, and waits there before any of its code has run. */
export interface WaitingRuntime {
  pid: number;
  /** Empty if it cannot be told. */
  commandLine(): Promise<string>;
  hasVariable(name: string): Promise<boolean>;
  resume(): void;
}

// A runtime greets a diagnostic port with 8 bytes of magic, a 16-byte cookie, its process id and 2 spare bytes.
const greetingBytes = 34;
const headerBytes = 20;
const answerLimitMs = 10_000;
const processCommands = { info: 0, resume: 1, environment: 2 };

const message = (command: number): Buffer =>
  Buffer.concat([Buffer.from('DOTNET_IPC_V1\0'), Buffer.from([headerBytes, 0, 4, command, 0, 0])]);

/** A runtime takes one command on a connection, closes it after the answer, and connects again. */
class Connections {
  private idle: Duplex | undefined;
  private readonly pending: ((socket: Duplex) => void)[] = [];

  add(socket: Duplex): void {
    const use = this.pending.shift();
    if (use) use(socket);
    else this.idle = socket;
  }

  /** What follows the answer's header. Empty if none comes. */
  ask(command: number): Promise<Buffer> {
    const answer = new Promise<Buffer>((resolve) =>
      this.pending.push((socket) => {
        const chunks: Buffer[] = [];
        socket.on('data', (chunk: Buffer) => chunks.push(chunk));
        socket.on('close', () => resolve(Buffer.concat(chunks).subarray(headerBytes)));
        socket.write(message(command));
      }),
    );
    const { idle } = this;
    this.idle = undefined;
    if (idle) this.add(idle);
    return Promise.race([answer, sleep(answerLimitMs, Buffer.alloc(0), { ref: false })]);
  }
}

/** Outside Windows a runtime does not know its arguments this early. */
async function commandLineOf(machine: Machine, pid: number, connections: Connections): Promise<string> {
  if (machine.platform === 'win32') {
    const idCookieAndLengthBytes = 28;
    return (await connections.ask(processCommands.info)).toString('utf16le', idCookieAndLengthBytes).split('\0')[0];
  }
  if (machine.platform === 'linux') {
    const words = (await machine.read(`/proc/${pid}/cmdline`)).split('\0');
    return words.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ');
  }
  return (await execa('/bin/ps', ['-ww', '-o', 'command=', '-p', String(pid)], { reject: false })).stdout ?? '';
}

function waitingRuntime(machine: Machine, pid: number, connections: Connections): WaitingRuntime {
  return {
    pid,
    commandLine: () => commandLineOf(machine, pid, connections),
    hasVariable: async (name) =>
      (await connections.ask(processCommands.environment)).includes(Buffer.from(`${name}=`, 'utf16le')),
    resume: () => void connections.ask(processCommands.resume),
  };
}

/** Handles the connections to a port, and reports each runtime once. */
export function greeter(machine: Machine, onRuntime: (runtime: WaitingRuntime) => void): (socket: Duplex) => void {
  const byCookie = new Map<string, Connections>();
  return (socket) => {
    let greeting = Buffer.alloc(0);
    socket.on('error', () => socket.destroy());
    socket.on('data', function greet(chunk: Buffer): void {
      greeting = Buffer.concat([greeting, chunk]);
      if (greeting.length < greetingBytes) return;
      socket.off('data', greet);
      const cookie = greeting.toString('hex', 8, 24);
      const known = byCookie.get(cookie);
      const connections = known ?? new Connections();
      byCookie.set(cookie, connections);
      connections.add(socket);
      if (!known) onRuntime(waitingRuntime(machine, greeting.readUInt32LE(24), connections));
    });
  };
}
