import { closeSync, openSync, writeFileSync } from 'node:fs';
import { endOfFile, endOfObject, objectHead, pack, padding } from '../serialized.ts';

export const processId = 4242;

export interface EventType {
  provider: string;
  id: number;
  name?: string;
  /** The part of its metadata that describes the payload. The runtime's own events have none. */
  fields?: Buffer;
}

export interface TraceEvent {
  type: EventType;
  thread: number;
  /** The sampler writes for the thread that it samples. */
  writingThread?: number;
  timeNs: number;
  /** As `stackId` gave it, or 0. */
  stack: number;
  activity: Buffer;
  relatedActivity?: Buffer;
  payload: Buffer;
}

export const noActivity: Buffer = Buffer.alloc(16);
const blockBytes = 100_000;
const blockHeader = pack(Buffer.from(Uint16Array.of(20, 1).buffer), 0n, 0n);
const noEvent = {
  typeId: 0,
  thread: 0,
  writingThread: 0,
  timeNs: 0,
  stack: 0,
  payloadBytes: 0,
  sequence: 0,
  activity: noActivity,
  relatedActivity: noActivity,
};

/** Writes version 4 of .nettrace, with compressed headers as the runtime does. Each stack is written once. */
export class TraceWriter {
  private readonly descriptor: number;
  private readonly typeIds = new Map<EventType, number>();
  private readonly sequences = new Map<number, number>();
  private readonly block = Buffer.alloc(2 * blockBytes);
  private readonly newStacks: Buffer[] = [];
  private stackCount = 0;
  private blockEnd = 0;
  private fileEnd = 0;
  private last = noEvent;

  constructor(file: string, cores: number) {
    this.descriptor = openSync(file, 'w');
    const startDate = Buffer.from(Uint16Array.of(2026, 1, 1, 5, 9, 0, 0, 0).buffer);
    const [startTicks, ticksPerSecond, pointerBytes, samplePeriodNs] = [0n, 1_000_000_000n, 8, 1_000_000];
    this.write(pack(Buffer.from('Nettrace'), 20, Buffer.from('!FastSerialization.1'), objectHead('Trace', 4, true)));
    this.write(pack(startDate, startTicks, ticksPerSecond, pointerBytes, processId, cores, samplePeriodNs));
    this.write(Buffer.of(endOfObject));
  }

  /** The addresses are innermost first. */
  stackId(addresses: bigint[]): number {
    this.newStacks.push(pack(8 * addresses.length, ...addresses));
    return ++this.stackCount;
  }

  add(event: TraceEvent): void {
    const { type, thread, writingThread = thread, timeNs, stack, activity, payload } = event;
    const { relatedActivity = noActivity } = event;
    const typeId = this.typeIds.get(type) ?? this.define(type);
    const sequence = (this.sequences.get(writingThread) ?? 0) + 1;
    this.sequences.set(writingThread, sequence);
    if (this.blockEnd > blockBytes) this.flush();

    const { last, block } = this;
    const flagsAt = this.blockEnd++;
    let flags = 0;
    const differs = (flag: number, isDifferent: boolean): boolean => {
      if (isDifferent) flags |= flag;
      return isDifferent;
    };
    if (differs(1, typeId !== last.typeId)) this.varInt(typeId);
    if (differs(2, writingThread !== last.writingThread)) {
      this.varInt((sequence - last.sequence - 1) >>> 0);
      this.varInt(writingThread);
      this.varInt(0);
    }
    if (differs(4, thread !== last.thread)) this.varInt(thread);
    if (differs(8, stack !== last.stack)) this.varInt(stack);
    this.timeStep(timeNs - last.timeNs);
    if (differs(16, activity !== last.activity)) this.bytes(activity);
    if (differs(32, relatedActivity !== last.relatedActivity)) this.bytes(relatedActivity);
    if (differs(128, payload.length !== last.payloadBytes)) this.varInt(payload.length);
    this.bytes(payload);
    block[flagsAt] = flags;
    const payloadBytes = payload.length;
    this.last = { typeId, thread, writingThread, timeNs, stack, payloadBytes, sequence, activity, relatedActivity };
  }

  close(): void {
    this.flush();
    this.write(Buffer.of(endOfFile));
    closeSync(this.descriptor);
  }

  private define(type: EventType): number {
    const typeId = this.typeIds.size + 1;
    this.typeIds.set(type, typeId);
    const { provider, id, name = '', fields = pack(0) } = type;
    const [keywords, version, level] = [0n, 0, 4];
    const payload = pack(typeId, provider, id, name, keywords, version, level, fields);
    // A header with only the time and the payload's size, which always takes two bytes here.
    const header = Buffer.of(128, 0, (payload.length & 127) | 128, payload.length >> 7);
    this.writeBlock('MetadataBlock', pack(blockHeader, header, payload));
    return typeId;
  }

  private flush(): void {
    const stacks = this.newStacks.splice(0);
    if (stacks.length)
      this.writeBlock('StackBlock', pack(this.stackCount - stacks.length + 1, stacks.length, Buffer.concat(stacks)));
    this.writeBlock('EventBlock', pack(blockHeader, this.block.subarray(0, this.blockEnd)));
    this.blockEnd = 0;
    this.last = noEvent;
  }

  private varInt(value: number): void {
    for (; value >= 128; value = Math.floor(value / 128)) this.block[this.blockEnd++] = (value % 128) | 128;
    this.block[this.blockEnd++] = value;
  }

  /** A step back is stored wrapped, in 64 bits. */
  private timeStep(stepNs: number): void {
    if (stepNs >= 0) return this.varInt(stepNs);
    for (let group = 0; group < 9; group++, stepNs = Math.floor(stepNs / 128))
      this.block[this.blockEnd++] = (stepNs & 127) | 128;
    this.block[this.blockEnd++] = 1;
  }

  private bytes(bytes: Buffer): void {
    this.block.set(bytes, this.blockEnd);
    this.blockEnd += bytes.length;
  }

  private writeBlock(name: string, content: Buffer): void {
    const head = pack(objectHead(name, 2, true), content.length);
    this.write(pack(head, padding(this.fileEnd + head.length), content, Buffer.of(endOfObject)));
  }

  private write(bytes: Buffer): void {
    writeFileSync(this.descriptor, bytes);
    this.fileEnd += bytes.length;
  }
}
