/** Writes an uncompressed Windows trace of one processor. Times are in milliseconds. */
export class EtlWriter {
  private readonly buffers: Buffer[] = [];
  private events: Buffer[] = [];
  private eventBytes = 0;

  constructor(
    private readonly pointerBytes: 4 | 8 = 8,
    intervalMs = 1,
  ) {
    const machine = [zeros(12), u32(1), zeros(28), u32(pointerBytes), zeros(8 + 2 * pointerBytes + 184)];
    this.system(0, 0, 2, ...machine, u64(1e7), u64(1.33e17), u32(1), u32(0));
    this.system(0, 0x0f49, 3, u32(0), u32(intervalMs * 1e4), u32(0));
  }

  get kernelStart(): bigint {
    return 1n << BigInt(8 * this.pointerBytes - 1);
  }

  process(id: number, name: string, ...threads: number[]): this {
    const details = [zeros(12 + this.pointerBytes + 4), u32(0), Buffer.from(`${name}\0`), utf16(name)];
    this.system(0, 0x0303, 4, this.pointers(0), u32(id), ...details);
    for (const thread of threads) this.system(0, 0x0503, 3, u32(id), u32(thread));
    return this;
  }

  image(process: number, start: number | bigint, path: string): this {
    return this.system(
      0,
      0x1403,
      2,
      this.pointers(start, 0x1000),
      u32(process),
      zeros(this.pointerBytes + 28),
      utf16(path),
    );
  }

  module(process: number, id: number, path: string): this {
    return this.clr(0, process, 0, 152, [u64(id), zeros(16), utf16(path)]);
  }

  /** `name` is `Type::Method(arguments)`. Its code has 256 bytes. */
  method(process: number, module: number, start: number, name: string): this {
    const [type, method, parameters] = name.split(/::|(?=\()/);
    const head = [u64(start), u64(module), u64(start), u32(256), zeros(8)];
    return this.clr(0, process, 0, 143, [...head, utf16(type), utf16(method), utf16(`void  ${parameters}`)]);
  }

  /** With its stack in an extended item. */
  exception(atMs: number, process: number, thread: number, type: string, stack: number[]): this {
    const data = Buffer.concat([u64(0), this.pointers(...stack)]);
    const padded = Buffer.concat([data], (data.length + 7) & ~7);
    const item = Buffer.concat([
      u16(8 + padded.length),
      u16(this.pointerBytes === 8 ? 6 : 5),
      u16(0),
      u16(data.length),
      padded,
    ]);
    return this.clr(atMs, process, thread, 80, [item, utf16(type), utf16('Oops'), zeros(this.pointerBytes + 8)], 1);
  }

  sample(atMs: number, thread: number, address: number | bigint): this {
    return this.perfInfo(atMs, 0x0f2e, this.pointers(address), u32(thread), u32(1));
  }

  contextSwitch(atMs: number, from: number, to: number, state: 'waiting' | 'ready'): this {
    return this.perfInfo(atMs, 0x0524, u32(to), u32(from), zeros(6), u16(state === 'waiting' ? 5 : 1), zeros(8));
  }

  /** Innermost first. */
  stack(ofMs: number, process: number, thread: number, ...addresses: (number | bigint)[]): this {
    return this.perfInfo(ofMs, 0x1820, u64(ticksAt(ofMs)), u32(process), u32(thread), this.pointers(...addresses));
  }

  userKey(ofMs: number, process: number, thread: number, key: number): this {
    return this.perfInfo(ofMs, 0x1826, u64(ticksAt(ofMs)), u32(process), u32(thread), this.pointers(key));
  }

  defineKey(atMs: number, key: number, ...addresses: number[]): this {
    return this.perfInfo(atMs, 0x1823, this.pointers(key, ...addresses));
  }

  toBuffer(): Buffer {
    this.flush();
    return Buffer.concat(this.buffers);
  }

  private pointers(...values: (number | bigint)[]): Buffer {
    return Buffer.concat(values.map((value) => u64(value).subarray(0, this.pointerBytes)));
  }

  private system(atMs: number, hook: number, version: number, ...payload: Buffer[]): this {
    const start = Buffer.from([version, 0, this.pointerBytes / 4, 0xc0]);
    return this.add(4, [start, u16(0), u16(hook), zeros(8), u64(ticksAt(atMs)), zeros(8), ...payload]);
  }

  private perfInfo(atMs: number, hook: number, ...payload: Buffer[]): this {
    const start = Buffer.from([2, 0, 0x0f + this.pointerBytes / 4, 0xc0]);
    return this.add(4, [start, u16(0), u16(hook), u64(ticksAt(atMs)), ...payload]);
  }

  private clr(atMs: number, process: number, thread: number, id: number, payload: Buffer[], flags = 0): this {
    const start = [Buffer.from([0, 0, 0x11 + this.pointerBytes / 4, 0xc0]), u32(flags), u32(thread), u32(process)];
    const provider = Buffer.from('230d3ce1bccc124e931bd9cc2eee27e4', 'hex');
    return this.add(0, [...start, u64(ticksAt(atMs)), provider, u16(id), zeros(38), ...payload]);
  }

  private add(sizeOffset: number, parts: Buffer[]): this {
    const event = Buffer.concat(parts);
    event.writeUInt16LE(event.length, sizeOffset);
    if (this.eventBytes > 60_000) this.flush();
    this.events.push(event, zeros(-event.length & 7));
    this.eventBytes += (event.length + 7) & ~7;
    return this;
  }

  private flush(): void {
    const size = u32(72 + this.eventBytes);
    this.buffers.push(Buffer.concat([size, zeros(44), size, zeros(20), ...this.events]));
    [this.events, this.eventBytes] = [[], 0];
  }
}

const ticksAt = (ms: number): number => 1e6 + ms * 1e4;
const zeros = (count: number): Buffer => Buffer.alloc(count);
const u64 = (value: number | bigint): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const u32 = (value: number): Buffer => u64(value).subarray(0, 4);
const u16 = (value: number): Buffer => u64(value).subarray(0, 2);
const utf16 = (text: string): Buffer => Buffer.from(`${text}\0`, 'utf16le');

/** Shop runs for 8 ms, waits for 20 and lacks a core for 5, beside a busier PerfView and a busier native program. */
export function shopTrace(pointerBytes: 4 | 8): Buffer {
  const trace = new EtlWriter(pointerBytes, 2);
  const [ntdll, main, total, send, kernel] = [0x7010, 0x1010, 0x2010, 0x3010, trace.kernelStart + 16n];
  trace.process(10, 'Shop.exe', 11).process(20, 'PerfView.exe', 21).process(30, 'sqlservr.exe', 31);
  trace
    .image(0, trace.kernelStart, '\\SystemRoot\\ntoskrnl.exe')
    .image(10, 0x7000, 'C:\\Windows\\ntdll.dll')
    .image(20, 0x7000, 'C:\\clr.dll');
  trace.module(10, 1, 'C:\\Shop\\Shop.dll').method(10, 1, 0x1000, 'Shop.Program::Main()');
  trace.method(10, 1, 0x2000, 'Shop.Cart::Total(int32)').method(10, 1, 0x3000, 'Shop.Mail::Send()');
  // One key stands for two stacks in turn.
  trace
    .sample(2, 11, total)
    .userKey(2, 10, 11, 1)
    .defineKey(3, 1, total, main, ntdll + 1, ntdll);
  trace.sample(4, 11, main).userKey(4, 10, 11, 1);
  // Two samples in the kernel share the one user half that follows.
  for (const atMs of [6, 8]) trace.sample(atMs, 11, kernel).stack(atMs, 10, 11, kernel, kernel + 1n);
  trace
    .stack(8, 10, 11, ntdll, total, main, ntdll)
    .exception(9, 10, 11, 'System.FormatException', [ntdll, total, main, ntdll]);
  trace
    .contextSwitch(10, 11, 0, 'waiting')
    .contextSwitch(30, 0, 11, 'ready')
    .stack(30, 10, 11, kernel, ntdll, send, main, ntdll);
  trace
    .contextSwitch(31, 11, 0, 'ready')
    .contextSwitch(36, 0, 11, 'ready')
    .stack(36, 10, 11, kernel, total, main, ntdll);
  for (let atMs = 40; atMs < 52; atMs += 2) trace.sample(atMs, 21, ntdll).sample(atMs, 31, 0x5000);
  return trace.defineKey(60, 1, main, ntdll).toBuffer();
}
