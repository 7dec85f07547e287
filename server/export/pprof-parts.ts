import { Profile, StringTable, type FunctionInput, type LocationInput, type SampleInput } from 'pprof-format';
import { pprofMark } from '../contract/export-formats.ts';
import type { MetricInfo } from '../contract/schemas/basics.ts';
import { carryingRounder } from './numbers.ts';
import { describeFunction, pprofScaleOf, pprofUnits } from './pprof.ts';
import type { ShownStacks, StackWithLines } from './shown-stacks.ts';

// A profile as several pprofs that add up to it, each within the limits that Pyroscope has by default.

const maxSamples = 16_000;
const maxDepth = 1000;
/** Pyroscope takes no more than 2 MiB at once, unzipped. The other half is room for the stack that fills a part. */
const fullBytes = 2 ** 20;
/** So that even the deepest stack fits that room. */
const [maxNameBytes, maxFileBytes] = [700, 250];
const leftOut = -1;

/** Pyroscope keeps one series for each sample type and period type. Its own agents decide those of the usual metrics. */
function typesOf({ id, pprofType, unit }: MetricInfo): [sample: string[], period: string[]] {
  const isMemory = /^(space$|(alloc|inuse)[_-])/.test(pprofType);
  // Several kinds of waiting are a `delay` in pprof's terms, and would be added up.
  const type = isMemory || /^(cpu|wall|samples)$/.test(pprofType) ? pprofType : id;
  const sample = [type.replace(/\W/g, '_'), pprofUnits[unit]];
  return [sample, isMemory ? ['space', 'bytes'] : sample];
}

/** Pyroscope would cut off the innermost frames, which are the ones that spent the time. */
const withoutMiddle = (stack: number[], mark: number): number[] =>
  stack.length > maxDepth ? [...stack.slice(0, maxDepth / 2), mark, ...stack.slice(1 - maxDepth / 2)] : stack;

class Part {
  private readonly strings = new StringTable();
  private readonly functions = new Map<number, FunctionInput>();
  private readonly locations = new Map<string, LocationInput & { id: number }>();
  private readonly samples = new Map<string, SampleInput & { value: number[] }>();
  /** No less than the encoded size of those four. */
  private sizeBytes = 0;

  constructor(private readonly stacks: ShownStacks) {}

  get isFull(): boolean {
    return this.samples.size === maxSamples || this.sizeBytes >= fullBytes;
  }

  add({ frames, lines }: StackWithLines, value: number): void {
    const keptLines = withoutMiddle(lines, 0);
    const locationId = withoutMiddle(frames, leftOut).map((frame, depth) => this.locationOf(frame, keptLines[depth]));
    const key = locationId.join();
    const same = this.samples.get(key);
    if (same) same.value[0] += value;
    else {
      this.samples.set(key, { locationId, value: [value] });
      this.sizeBytes += 20 + 3 * locationId.length;
    }
  }

  encode(title: string, timeMs: number, durationMs: number): Uint8Array {
    const { strings } = this;
    const [sampleType, periodType] = typesOf(this.stacks.profile.metric).map(([type, unit]) => ({
      type: strings.dedup(type),
      unit: strings.dedup(unit),
    }));
    return new Profile({
      sampleType: [sampleType],
      sample: [...this.samples.values()],
      mapping: [{ id: 1, hasFunctions: true }],
      location: [...this.locations.values()],
      function: [...this.functions.values()],
      periodType,
      period: 1,
      timeNanos: BigInt(Math.floor(timeMs)) * 1_000_000n,
      durationNanos: Math.round(durationMs * 1e6),
      comment: [strings.dedup(title), strings.dedup(pprofMark)],
      stringTable: strings,
    }).encode();
  }

  private locationOf(frame: number, line: number): number {
    const key = `${frame}:${line}`;
    let location = this.locations.get(key);
    if (!location) {
      location = { id: this.locations.size + 1, mappingId: 1, line: [{ functionId: this.functionOf(frame), line }] };
      this.locations.set(key, location);
      this.sizeBytes += 24;
    }
    return location.id;
  }

  private functionOf(frame: number): number {
    const id = frame - leftOut + 1;
    if (!this.functions.has(frame)) {
      const { name, filename, startLine } =
        frame === leftOut
          ? { name: '[frames left out]', filename: '', startLine: 0 }
          : describeFunction(this.stacks, this.stacks.functions[frame]);
      const texts = { name: this.textOf(name, maxNameBytes), filename: this.textOf(filename, maxFileBytes) };
      this.functions.set(frame, { id, ...texts, startLine });
      this.sizeBytes += 24;
    }
    return id;
  }

  private textOf(whole: string, maxBytes: number): number {
    const bytes = Buffer.from(whole);
    const count = this.strings.strings.length;
    const index = this.strings.dedup(bytes.length > maxBytes ? `${bytes.toString('utf8', 0, maxBytes)}…` : whole);
    if (index === count) this.sizeBytes += 9 + Math.min(bytes.length, maxBytes);
    return index;
  }
}

/**
 * Unzipped, and without threads, since a server would make a series of each thread's label. Each part is dated a
 * millisecond after the last, because Pyroscope keeps only one profile of a series for each moment.
 */
export function* pprofParts(
  stacks: ShownStacks,
  title: string,
  timeMs: number,
  durationMs: number,
): Generator<Uint8Array> {
  const toValue = carryingRounder(pprofScaleOf(stacks));
  let part = new Part(stacks);
  let partTimeMs = timeMs;
  for (const thread of stacks.linesByThread()) {
    for (const stack of thread.stacks) {
      if (part.isFull) {
        yield part.encode(title, partTimeMs++, durationMs);
        part = new Part(stacks);
      }
      part.add(stack, toValue(stack.weight));
    }
  }
  yield part.encode(title, partTimeMs, durationMs);
}
