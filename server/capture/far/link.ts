import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { DotflameError } from '../../contract/errors.ts';
import { LostRecorder } from '../recorder-process.ts';

/** The command that leads to the other machine. */
export interface Transport {
  input: Writable;
  onLine(line: string): void;
  kill(): void;
  /** Gives its last words. */
  ended: Promise<string>;
}

/** What the relay says on a channel. Data is in base64. */
export interface Message {
  data?: string;
  errors?: string;
  at?: number;
  accepted?: number;
}

/** The far side may be hostile, so none of this is used as a path here. */
export interface Closing {
  exitCode?: number;
  length?: number;
  text?: string;
  error?: number;
  bytes?: number | null;
  timeMs?: number;
}

export interface Channel {
  send(order: object): void;
  closed: Promise<Closing>;
}

export class BrokenLink extends LostRecorder {
  constructor(name: string, cause: string) {
    super(`The connection to ${name} broke (${cause})`);
  }
}

const beatMs = 5000;
/** Counted in beats, since this process may itself have been busy or asleep. */
const mostSilentBeats = 8;
const closeLimitMs = 20_000;

/** Numbered channels to the helper's `relay` on another machine. */
export class Link {
  /** Of the far side's clock. */
  aheadMs = 0;
  isOpen = true;
  idleBeats = 0;
  private readonly channels = new Map<number, (message: Message & { closed?: Closing }) => void>();
  private readonly broken: Promise<never>;
  private readonly failing = new Set<(error: unknown) => void>();
  private break: (cause: string) => void = () => {};
  private lastId = 0;
  private silentBeats = 0;

  constructor(
    name: string,
    private readonly transport: Transport,
    /** The relay's own, which goes with it. */
    readonly folder: string,
    /** The process id of the shell that started it. */
    readonly shell: number,
  ) {
    const heart = setInterval(() => this.beat(), beatMs).unref();
    this.broken = new Promise((_, reject) => (this.break = (cause) => reject(new BrokenLink(name, cause))));
    this.broken.catch((error: unknown) => {
      this.isOpen = false;
      clearInterval(heart);
      transport.input.end();
      transport.kill();
      this.failing.forEach((fail) => fail(error));
    });
    void transport.ended.then(this.break);
    transport.onLine = (line) => this.take(line);
  }

  /** Without an order, it is one that the relay has opened. */
  open(order: object | number, onMessage: (message: Message) => void = () => {}): Channel {
    const id = typeof order === 'number' ? order : ++this.lastId;
    const send = (fields: object): void =>
      void (this.isOpen && this.transport.input.write(`${JSON.stringify({ ...fields, id })}\n`));
    const closed = new Promise<Closing>((resolve, reject) => {
      this.failing.add(reject);
      this.channels.set(id, (message) => {
        if (!message.closed) return onMessage(message);
        this.channels.delete(id);
        this.failing.delete(reject);
        resolve(message.closed);
      });
    });
    closed.catch(() => {});
    this.idleBeats = 0;
    if (typeof order === 'object') send(order);
    return { send, closed: this.isOpen ? closed : this.broken };
  }

  ask(question: 'read' | 'probe' | 'room' | 'clear' | 'time', details?: object): Promise<Closing> {
    return this.open({ ask: question, ...details }).closed;
  }

  /** The first answer waits for the relay to start. */
  async compareClocks(): Promise<void> {
    await this.ask('time');
    const askedAtMs = Date.now();
    this.aheadMs = Math.round(Number((await this.ask('time')).timeMs) - (askedAtMs + Date.now()) / 2) || 0;
  }

  /** Resolves once the far side has tidied up. */
  async close(): Promise<void> {
    this.isOpen = false;
    this.transport.input.end();
    await Promise.race([this.transport.ended, sleep(closeLimitMs, '', { ref: false })]);
    this.break('it was closed');
  }

  private beat(): void {
    const idleBeats = this.channels.size ? 0 : this.idleBeats + 1;
    if (++this.silentBeats > mostSilentBeats) this.break('it fell silent');
    else if (this.isOpen) this.ask('time').catch(() => {});
    this.idleBeats = idleBeats;
  }

  private take(line: string): void {
    this.silentBeats = 0;
    if (!line.startsWith('{"')) return;
    try {
      const message = JSON.parse(line) as Message & { id: number };
      this.channels.get(message.id)?.(message);
    } catch (error) {
      this.break(error instanceof DotflameError ? error.message : 'what came could not be read or stored');
    }
  }
}
