// No supported runtime writes .netperf, so this lays out version 3 as .NET Core 2.1 did.
import { Random } from './random.ts';
import { endOfFile, endOfObject, objectHead, pack, padding } from './serialized.ts';

const [sampleType, methodType, moduleType, rundownEndType] = [1, 2, 3, 4];
const [methodCount, methodBytes, stackCount, threadCount, samplesInBlock] = [2000, 256, 5000, 4, 500];
const rundown = 'Microsoft-Windows-DotNETRuntimeRundown';

const addressOf = (method: number): bigint => BigInt(0x10000 + method * methodBytes);

function event(type: number, atMs: number, payload: Buffer, thread = 0, stack = pack()): Buffer {
  const body = pack(type, thread, BigInt(atMs), Buffer.alloc(32), payload.length, payload, stack.length, stack);
  const filler = padding(body.length);
  return pack(body.length + filler.length, body, filler);
}

const definition = (type: number, provider: string, eventId: number): Buffer =>
  event(0, 0, pack(type, provider, eventId, '', 0n, 0, 4, 0));

function* blocksOf(samples: number): Generator<Buffer[]> {
  yield [
    definition(sampleType, 'Microsoft-DotNETCore-SampleProfiler', 0),
    definition(methodType, rundown, 144),
    definition(moduleType, rundown, 154),
    definition(rundownEndType, rundown, 146),
  ];
  const random = new Random(1);
  const randomStack = (): Buffer =>
    pack(...Array.from({ length: 10 + random.below(30) }, () => addressOf(random.zipf(methodCount)) + 16n));
  const stacks = Array.from({ length: stackCount }, randomStack);
  const inManagedCode = pack(2);
  const sample = (index: number): Buffer =>
    event(sampleType, Math.floor(index / threadCount), inManagedCode, 1 + (index % threadCount), random.pick(stacks));
  for (let first = 0; first < samples; first += samplesInBlock)
    yield Array.from({ length: Math.min(samplesInBlock, samples - first) }, (_, index) => sample(first + index));

  const endMs = Math.ceil(samples / threadCount);
  const method = (id: number): Buffer =>
    pack(BigInt(id), 1n, addressOf(id), methodBytes, 0, 0, `Shop.Type${id % 200}`, `Method${id}`, 'void  (int32)');
  yield [
    ...Array.from({ length: methodCount }, (_, id) => event(methodType, endMs, method(id))),
    event(moduleType, endMs, pack(1n, 0n, 0n, '/app/Shop.dll')),
    event(rundownEndType, endMs, pack()),
  ];
}

/** Four threads, sampled every millisecond, and a rundown that names their methods. */
export function* netperfOfSamples(samples: number): Generator<Buffer> {
  const startDate = Buffer.from(Uint16Array.of(2018, 2, 5, 9, 0, 0, 0, 0).buffer);
  const [startTicks, ticksPerSecond, pointerBytes, processId, samplePeriodNs] = [0n, 1000n, 8, 4242, 1_000_000];
  const header = pack(
    pack(20, Buffer.from('!FastSerialization.1'), objectHead('Trace', 3), startDate, startTicks, ticksPerSecond),
    pack(pointerBytes, processId, threadCount, samplePeriodNs, Buffer.of(endOfObject)),
  );
  yield header;
  let written = header.length;
  for (const events of blocksOf(samples)) {
    const content = Buffer.concat(events);
    const head = pack(objectHead('EventBlock', 1), content.length);
    const block = pack(head, padding(written + head.length), content, Buffer.of(endOfObject));
    written += block.length;
    yield block;
  }
  yield Buffer.of(endOfFile);
}
