import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import {
  emptyTableToken,
  Profile,
  StringTable,
  type LocationInput,
  type ProfileInput,
  type SampleInput,
} from 'pprof-format';
import { describeMethod } from '../analysis/select/filters/filtered-profile.ts';
import { pprofMark } from '../contract/export-formats.ts';
import type { Unit } from '../contract/format.ts';
import { sharesSource } from '../platform/source-settings.ts';
import { carryingRounder } from './numbers.ts';
import type { ShownStacks } from './shown-stacks.ts';

const framesInBatch = 100_000;

export const pprofUnits: Record<Unit, string> = {
  milliseconds: 'nanoseconds',
  bytes: 'bytes',
  samples: 'count',
  count: 'count',
};

export const pprofScaleOf = ({ profile }: ShownStacks): number => (profile.metric.unit === 'milliseconds' ? 1e6 : 1);

export function describeFunction(
  stacks: ShownStacks,
  fn: number,
): { name: string; filename: string; startLine: number | undefined } {
  const { displayName, module, file, line } = describeMethod(stacks.profile, fn);
  const path = sharesSource() ? stacks.sourcePathOf(fn) : file;
  return { name: fn ? displayName : stacks.recordedNameOf(fn), filename: path ?? module, startLine: line };
}

/** Protobuf messages in a row read as one, so a profile can be written in parts. Only the last has the strings. */
const encodePart = (part: ProfileInput): Uint8Array =>
  new Profile({ stringTable: new StringTable(emptyTableToken), ...part }).encode();

/** A location is a frame at a line. The first are the frames themselves, at no line. */
class Locations {
  readonly all: LocationInput[];
  private readonly ids = new Map<number, number>();

  constructor(private readonly frameCount: number) {
    this.all = Array.from({ length: frameCount }, (_, frame) => ({
      id: frame + 1,
      mappingId: 1,
      line: [{ functionId: frame + 1 }],
    }));
  }

  idOf(frame: number, line: number): number {
    if (!line) return frame + 1;
    const key = line * this.frameCount + frame;
    if (!this.ids.has(key))
      this.ids.set(
        key,
        this.all.push({ id: this.all.length + 1, mappingId: 1, line: [{ functionId: frame + 1, line }] }),
      );
    return this.ids.get(key) as number;
  }
}

function* sampleParts(stacks: ShownStacks, strings: StringTable, locations: Locations): Generator<Uint8Array> {
  const toValue = carryingRounder(pprofScaleOf(stacks));
  let sample: SampleInput[] = [];
  let frameCount = 0;
  for (const { id, name, stacks: ofThread } of stacks.linesByThread()) {
    const label = Object.entries({ thread_id: id, thread_name: name }).map(([key, text]) => ({
      key: strings.dedup(key),
      str: strings.dedup(text),
    }));
    for (const { frames, lines, weight } of ofThread) {
      const locationId = frames.map((frame, depth) => locations.idOf(frame, lines[depth]));
      sample.push({ locationId, value: [toValue(weight)], label });
      frameCount += locationId.length;
      if (frameCount < framesInBatch) continue;
      yield encodePart({ sample });
      [sample, frameCount] = [[], 0];
    }
  }
  if (sample.length) yield encodePart({ sample });
}

function* parts(stacks: ShownStacks, title: string, durationMs: number): Generator<Uint8Array> {
  const strings = new StringTable();
  const { metric } = stacks.profile;
  const [type, unit] = [metric.pprofType, pprofUnits[metric.unit]].map((text) => strings.dedup(text));
  yield encodePart({ sampleType: [{ type, unit }] });
  const locations = new Locations(stacks.functions.length);
  yield* sampleParts(stacks, strings, locations);
  yield encodePart({
    // A mapping that has its functions keeps `go tool pprof` from looking for a binary.
    mapping: [{ id: 1, hasFunctions: true }],
    location: locations.all,
    function: stacks.functions.map((fn, frame) => {
      const { name, filename, startLine } = describeFunction(stacks, fn);
      return {
        id: frame + 1,
        name: strings.dedup(name),
        systemName: strings.dedup(stacks.recordedNameOf(fn)),
        filename: strings.dedup(filename),
        startLine,
      };
    }),
    periodType: { type, unit },
    period: 1,
    durationNanos: Math.round(durationMs * 1e6),
    comment: [strings.dedup(title), strings.dedup(pprofMark)],
    stringTable: strings,
  });
}

/** A gzipped profile.proto, with a sample for each thread and stack. */
export const pprof = (stacks: ShownStacks, title: string, durationMs = 0): AsyncIterable<Uint8Array> =>
  // A failure of the source reaches whoever reads the result.
  pipeline(parts(stacks, title, durationMs), createGzip(), () => {});
