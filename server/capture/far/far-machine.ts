import { Duplex, PassThrough, type Writable } from 'node:stream';
import type { Helper, HelperEnd, HelperOptions, Machine, Port } from '../machine.ts';
import { connect } from './connect.ts';
import type { Channel, Link, Message } from './link.ts';
import type { Via } from './via.ts';

const notPermitted = 1;
const idleCheckMs = 5000;
/** A minute. */
const mostIdleBeats = 12;

function pipe(channel: Channel, input: PassThrough): void {
  input
    .on('data', (chunk: Buffer) => channel.send({ data: chunk.toString('base64') }))
    .on('end', () => channel.send({}));
}

const passOn = (output: Writable, data: string | undefined): void =>
  void (data && output.write(Buffer.from(data, 'base64')));

/** Another machine or a container. It connects when it is first needed, and again after a break. */
export class FarMachine implements Machine {
  readonly platform = 'linux';
  /** Of its clock, as last compared. */
  aheadMs = 0;
  private connecting?: Promise<Link>;
  private current?: Link;
  private nameCount = 0;

  constructor(
    readonly via: Via,
    private readonly onStatus: (status: string) => void,
  ) {}

  async link(): Promise<Link> {
    if (this.current?.isOpen) return this.current;
    this.current = await (this.connecting ??= connect(this.via, this.onStatus).finally(
      () => (this.connecting = undefined),
    ));
    this.aheadMs = this.current.aheadMs;
    return this.current;
  }

  get isConnected(): boolean {
    return !!this.current?.isOpen;
  }

  /** For a file in the relay's folder. */
  newName(): string {
    return String(++this.nameCount);
  }

  /** So that nothing stays there while a server runs for days. */
  leaveWhenIdle(): this {
    const leave = (): unknown =>
      this.current?.isOpen && this.current.idleBeats >= mostIdleBeats && this.current.close();
    setInterval(leave, idleCheckMs).unref();
    return this;
  }

  async close(): Promise<void> {
    await (this.connecting ?? Promise.resolve(this.current)).then(
      (link) => link?.close(),
      () => {},
    );
  }

  start(words: string[], { env = {}, timeoutMs, programStdio }: HelperOptions = {}): Helper {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const showsOutput = programStdio && programStdio[1] === 1;
    const run = async (): Promise<HelperEnd> => {
      const channel = (await this.link()).open({ start: words, env, showsOutput }, ({ data, errors }) => {
        passOn(output, data);
        if (showsOutput) passOn(process.stdout, errors);
      });
      pipe(channel, input);
      let timedOut = false;
      const limit = timeoutMs && setTimeout(() => channel.send({ kill: (timedOut = true) }), timeoutMs);
      const { exitCode } = await channel.closed.finally(() => clearTimeout(limit));
      await new Promise((resolve) => output.on('end', resolve).end().resume());
      return { exitCode, timedOut, signal: exitCode === 137 ? 'SIGKILL' : undefined };
    };
    return { input, output, ended: run() };
  }

  async probe(pid: number): ReturnType<Machine['probe']> {
    const { error } = await (await this.link()).ask('probe', { pid });
    return error === 0 ? 'running' : error === notPermitted ? 'denied' : 'ended';
  }

  async read(path: string): Promise<string> {
    return String((await (await this.link()).ask('read', { path })).text);
  }

  /** The shell's, since the relay has settings of its own. */
  async environment(): Promise<NodeJS.ProcessEnv> {
    const pairs = (await this.read(`/proc/${(await this.link()).shell}/environ`)).split('\0').filter(Boolean);
    return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
  }

  async listen(onConnection: (socket: Duplex) => void): Promise<Port> {
    const link = await this.link();
    const address = `${link.folder}/${this.newName()}.port`;
    function accept({ accepted }: Message): void {
      const write = (chunk: Buffer, _: unknown, done: () => void): void => {
        channel.send({ data: chunk.toString('base64') });
        done();
      };
      const socket = new Duplex({ read: () => {}, write, allowHalfOpen: false });
      const channel = link.open(Number(accepted), ({ data = '' }) => socket.push(Buffer.from(data, 'base64')));
      channel.closed.finally(() => socket.resume().push(null)).catch(() => {});
      onConnection(socket);
    }
    const listener = link.open({ listen: address }, accept);
    return { address, close: () => listener.send({}) };
  }
}
