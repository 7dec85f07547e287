import type { Problem } from '../../contract/schemas/basics.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { withRoomFor } from '../../model/builders.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { JsonReader, Words } from '../text/json-reader.ts';
import { OpenFrames } from '../text/open-frames.ts';
import { RawStacks, type ParsedFile, type Track } from '../text/parsed-file.ts';
import { counted, damaged, eventsRepaired, truncatedBefore, truncatedFile, unreadable } from '../text/problems.ts';
import type { TextWindow } from '../text/text-window.ts';
import { readEvents, readFrameNumber } from './events.ts';

const fileKeys = new Words(['shared', 'profiles', 'exporter']);
const sharedKeys = new Words(['frames']);
const frameKeys = new Words(['name']);
const profileKeys = new Words(['name', 'unit', 'startValue', 'endValue', 'events', 'samples', 'weights']);

const units = new Map<string, { timeUnit: Description['timeUnit']; scale: number }>([
  ['nanoseconds', { timeUnit: 'milliseconds', scale: 1e-6 }],
  ['microseconds', { timeUnit: 'milliseconds', scale: 1e-3 }],
  ['milliseconds', { timeUnit: 'milliseconds', scale: 1 }],
  ['seconds', { timeUnit: 'milliseconds', scale: 1e3 }],
  ['bytes', { timeUnit: 'bytes', scale: 1 }],
  ['none', { timeUnit: 'samples', scale: 1 }],
]);

/** One entry of `profiles`. */
interface Entry extends Track {
  unit?: string;
  startValue?: number;
  endValue?: number;
  firstRow: number;
  hasEvents: boolean;
  sampleCount: number;
  weightCount: number;
  isComplete: boolean;
}

export const readSpeedscope = (window: TextWindow): ParsedFile => new SpeedscopeReader(window).read();

class SpeedscopeReader {
  private readonly json: JsonReader;
  private readonly sizeBytes: number;
  private readonly stacks = new RawStacks();
  private readonly openFrames = new OpenFrames(this.stacks);
  private readonly frames: string[] = [];
  private readonly entries: Entry[] = [];
  /** Of the current entry: they may come before its samples. */
  private weights = new Float64Array(256);
  private exporter = '';
  private hasProfiles = false;

  constructor(private readonly window: TextWindow) {
    this.json = new JsonReader(window);
    this.sizeBytes = window.input.sizeBytes;
  }

  read(): ParsedFile {
    const { entries, frames, stacks } = this;
    const isTruncated = this.json.readDocument(() => this.readFile());
    const last = entries.at(-1);
    if (last && !last.isComplete) this.finishEntry(last);
    if (!isTruncated && !this.hasProfiles) throw damaged('it has no list of profiles');

    const warnings: Problem[] = isTruncated ? [truncatedFile(this.sizeBytes)] : [];
    if (this.openFrames.repairs > 0) warnings.push(eventsRepaired(this.openFrames.repairs));
    const timeUnit = this.chooseUnit(warnings);
    const shown = entries.filter(({ scale }) => scale > 0);
    if (
      isTruncated &&
      !stacks.rows.weight.some((weight, row) => weight > 0 && entries[stacks.rows.thread[row]].scale > 0)
    ) {
      throw truncatedBefore('its first usable sample');
    }
    const isFromTraceEvent = this.exporter.includes('TraceEvent');
    const description: Description = { format: 'speedscope', payloadType: 'sampling', timeUnit, counts: 'none' };
    let originMs: number | undefined;
    if (timeUnit === 'milliseconds' && shown.length > 0) {
      const { startMs, endMs } = this.boundsOf(shown);
      // TraceEvent's clock starts with the trace; other clocks start anywhere.
      const traceStartMs = isFromTraceEvent ? Math.min(0, startMs) : startMs;
      if (endMs > traceStartMs) description.durationMs = endMs - traceStartMs;
      // Sampled profiles have weights but no times.
      if (shown.every(({ sampleCount }) => sampleCount === 0)) originMs = traceStartMs;
    }
    const frameText = (frame: number): string => {
      if (frame < frames.length) return frames[frame];
      if (isTruncated) throw truncatedBefore('the names of its frames');
      throw damaged(`it uses frame ${frame} but lists ${counted(frames.length, 'frame')}`);
    };
    return { description, stacks, tracks: entries, frameText, originMs, isFromTraceEvent, warnings };
  }

  private boundsOf(shown: Entry[]): { startMs: number; endMs: number } {
    let startMs = Infinity;
    let endMs = -Infinity;
    for (const { startValue = Infinity, endValue = -Infinity, scale } of shown) {
      startMs = Math.min(startMs, startValue * scale);
      endMs = Math.max(endMs, endValue * scale);
    }
    return { startMs, endMs };
  }

  /** Time and bytes do not add up, so the first profile with samples decides. */
  private chooseUnit(warnings: Problem[]): Description['timeUnit'] {
    let chosen: Description['timeUnit'] | undefined;
    let leftOut = 0;
    this.entries.forEach((entry, index) => {
      const isEmpty = entry.firstRow === (this.entries[index + 1]?.firstRow ?? this.stacks.rows.size);
      if (isEmpty || (entry.unit === undefined && !entry.isComplete)) return;
      const unit = units.get(entry.unit ?? '');
      if (!unit) {
        const found =
          entry.unit === undefined ? 'no unit' : `the unknown unit ${JSON.stringify(entry.unit.slice(0, 40))}`;
        throw unreadable(`Profile ${index + 1} has ${found}; set it to one of ${[...units.keys()].join(', ')}.`);
      }
      chosen ??= unit.timeUnit;
      if (unit.timeUnit === chosen) entry.scale = unit.scale;
      else leftOut++;
    });
    if (leftOut > 0) {
      const message = `Left out ${counted(leftOut, 'profile')} not measured in ${chosen}; export each unit to a file of its own.`;
      warnings.push({ code: 'profiles-skipped', message });
    }
    return chosen ?? 'milliseconds';
  }

  private readFile(): void {
    const { json } = this;
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const key = json.key(fileKeys);
      if (key === 'shared') this.readShared();
      else if (key === 'exporter' && json.isAtString()) this.exporter = json.string();
      else if (key === 'profiles') {
        this.hasProfiles = true;
        for (let next = json.enterArray(); next; next = json.nextElement()) this.readEntry();
      } else json.skipValue();
    }
  }

  private readShared(): void {
    const { json } = this;
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      if (json.key(sharedKeys) === '') json.skipValue();
      else for (let next = json.enterArray(); next; next = json.nextElement()) this.readFrame();
    }
  }

  private readFrame(): void {
    const { json } = this;
    let name = '';
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      if (json.key(frameKeys) === '') json.skipValue();
      else if (!json.skipNull()) name = json.string();
    }
    checkLimit(this.frames.push(name), limits.names);
  }

  private readEntry(): void {
    const { json } = this;
    const firstRow = this.stacks.rows.size;
    const entry: Entry = {
      name: '',
      scale: 0,
      firstRow,
      hasEvents: false,
      sampleCount: 0,
      weightCount: 0,
      isComplete: false,
    };
    checkLimit(this.entries.push(entry), limits.threads);
    this.openFrames.beginTrack(this.entries.length - 1);
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const key = json.key(profileKeys);
      if (json.skipNull()) continue;
      if (key === 'name' || key === 'unit') entry[key] = json.string();
      else if (key === 'startValue' || key === 'endValue') entry[key] = json.number();
      else if (key === '') json.skipValue();
      else if (key === 'events') readEvents(this.window, json, this.openFrames, () => (entry.hasEvents = true));
      else {
        for (let next = json.enterArray(); next; next = json.nextElement()) {
          if (key === 'samples') this.readSample(entry);
          else this.readWeight(entry);
        }
      }
    }
    entry.isComplete = true;
    this.finishEntry(entry);
  }

  private readSample(entry: Entry): void {
    const { json, stacks } = this;
    let node = 0;
    for (let more = json.enterArray(), depth = 1; more; more = json.nextElement(), depth++) {
      checkLimit(depth, limits.depth);
      node = stacks.child(node, readFrameNumber(json));
    }
    stacks.rows.add(this.entries.length - 1, node, 0, 0);
    entry.sampleCount++;
  }

  private readWeight(entry: Entry): void {
    const weight = this.json.number();
    checkLimit(entry.weightCount + 1, limits.rows);
    if (weight < 0) this.openFrames.repairs++;
    this.weights = withRoomFor(this.weights, entry.weightCount);
    this.weights[entry.weightCount++] = Math.max(0, weight);
  }

  private finishEntry(entry: Entry): void {
    const { openFrames, stacks } = this;
    const { sampleCount, weightCount, firstRow, isComplete } = entry;
    const which = `profile ${this.entries.length}`;
    if (entry.hasEvents && sampleCount > 0) throw damaged(`${which} has both events and samples`);
    if (isComplete && sampleCount !== weightCount) {
      throw damaged(`${which} has ${counted(sampleCount, 'sample')} but ${counted(weightCount, 'weight')}`);
    }
    stacks.rows.weight.set(this.weights.subarray(0, Math.min(sampleCount, weightCount)), firstRow);
    if (!entry.hasEvents) return;
    openFrames.closeAll(isComplete ? (entry.endValue ?? -Infinity) : -Infinity, !isComplete);
    entry.endValue = isComplete ? Math.max(entry.endValue ?? -Infinity, openFrames.now) : openFrames.now;
    if (stacks.rows.size > firstRow)
      entry.startValue = Math.min(entry.startValue ?? Infinity, stacks.rows.start[firstRow]);
  }
}
