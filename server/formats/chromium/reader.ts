import type { Problem } from '../../contract/schemas/basics.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { JsonReader, Words } from '../text/json-reader.ts';
import { NameTable } from '../text/name-table.ts';
import { OpenFrames } from '../text/open-frames.ts';
import { RawStacks, type ParsedFile, type Track } from '../text/parsed-file.ts';
import { counted, eventsRepaired, truncatedBefore, truncatedFile } from '../text/problems.ts';
import type { TextWindow } from '../text/text-window.ts';
import { ChromiumEvent, noName } from './event.ts';
import { frameOfId, frameOfName, StackFrames } from './frames.ts';
import { HeldEvents, Kind, nestSpans, pairEvents } from './spans.ts';

const fileKeys = new Words(['traceEvents', 'samples', 'stackFrames', 'otherData']);
const otherDataKeys = new Words(['exporter']);

interface ThreadTrack extends Track {
  pid: number;
  lastTs: number;
}

/** Thrown when TraceEvent's events turn out not to be grouped by thread. */
class Interleaved extends Error {}

export function readChromium(window: TextWindow, stillWorking: () => void): ParsedFile {
  try {
    return new ChromiumReader(window, stillWorking, true).read();
  } catch (error) {
    if (!(error instanceof Interleaved)) throw error;
    return new ChromiumReader(window.fromStart(), stillWorking, false).read();
  }
}

/** TraceEvent wrote `ts` in milliseconds before 3.1.10. */
function millisecondsPerTick(exporter: string): number {
  const [major, minor, patch] = /TraceEvent@(\d+)\.(\d+)\.(\d+)/.exec(exporter)?.slice(1).map(Number) ?? [Infinity];
  return (major - 3 || minor - 1 || patch - 10) < 0 ? 1 : 1e-3;
}

class ChromiumReader {
  private readonly json: JsonReader;
  private readonly names = new NameTable();
  private readonly event: ChromiumEvent;
  private readonly stacks = new RawStacks();
  private readonly frames = new StackFrames(this.names);
  private readonly openFrames = new OpenFrames(this.stacks);
  private readonly spans = new HeldEvents();
  private readonly samples = new HeldEvents();
  /** TraceEvent's events, held only where another tool has mixed the threads. */
  private readonly sampleEvents = new HeldEvents();
  private readonly tracks: ThreadTrack[] = [];
  private readonly trackNumbers = new Map<number, number>();
  private readonly processNames = new Map<number, string>();
  private streamedTrack = -1;
  private hasSampleEvents = false;
  private exporter?: string;
  private isBetweenEvents = false;
  private repairs = 0;
  private unreadEvents = 0;

  constructor(
    private readonly window: TextWindow,
    private readonly stillWorking: () => void,
    private readonly streams: boolean,
  ) {
    this.names.numberOfText('');
    this.json = new JsonReader(window);
    this.event = new ChromiumEvent(this.json, this.names);
  }

  read(): ParsedFile {
    const { json, stacks, tracks, frames } = this;
    const isArray = json.isAtArray();
    const endsEarly = json.readDocument(() => (isArray ? this.readEvents() : this.readObject()));
    // The array form may end without its bracket, so that a program can append until it exits.
    const isTruncated = endsEarly && !(isArray && this.isBetweenEvents);
    if (isTruncated && this.hasSampleEvents && !isArray && this.exporter === undefined)
      throw truncatedBefore('its unit of time');
    const kind = this.buildRows(isTruncated);
    if (isTruncated && stacks.rows.size === 0) throw truncatedBefore('its first usable event');

    const scale = millisecondsPerTick(this.exporter ?? '');
    const isFromTraceEvent = this.hasSampleEvents;
    let first = isFromTraceEvent ? 0 : Infinity;
    let last = -Infinity;
    const pids = new Set<number>();
    for (let row = 0; row < stacks.rows.size; row++) {
      first = Math.min(first, stacks.rows.start[row]);
      last = Math.max(last, stacks.rows.start[row] + stacks.rows.weight[row]);
      pids.add(tracks[stacks.rows.thread[row]].pid);
    }
    for (const track of tracks) {
      track.scale = scale;
      if (pids.size < 2) continue;
      const process = this.processNames.get(track.pid) ?? `Process ${this.names.textOf(track.pid)}`;
      // Every thread repeats it.
      track.name = `${process.slice(0, 200)}: ${track.name || `Thread ${track.threadId ?? ''}`.trim()}`;
    }
    const description: Description = { format: 'chromium', timeUnit: 'milliseconds', ...kind };
    if (last > first) description.durationMs = (last - first) * scale;
    if (pids.size === 1) Object.assign(description, this.describeProcess([...pids][0]));
    const frameText = (frame: number): string => frames.textOf(frame);
    return {
      description,
      stacks,
      tracks,
      frameText,
      originMs: first * scale,
      isFromTraceEvent,
      warnings: this.warnings(isTruncated),
    };
  }

  private describeProcess(pid: number): Partial<Description> {
    const id = this.names.textOf(pid);
    const program = this.processNames.get(pid);
    return { ...(/^[1-9]\d*$/.test(id) && { processId: Number(id) }), ...(program && { program }) };
  }

  private warnings(isTruncated: boolean): Problem[] {
    const warnings: Problem[] = [];
    const loss = this.frames.lacksModules()
      ? 'only what comes before is shown, and methods lack their modules'
      : undefined;
    if (isTruncated) warnings.push(truncatedFile(this.window.input.sizeBytes, loss));
    const repairs = this.repairs + this.openFrames.repairs;
    if (repairs > 0) warnings.push(eventsRepaired(repairs));
    if (this.unreadEvents > 0) {
      const message = `Left out ${counted(this.unreadEvents, 'event')} (asynchronous spans, embedded profiles, or spans beside samples); a timeline viewer such as Perfetto shows them.`;
      warnings.push({ code: 'events-skipped', message });
    }
    return warnings;
  }

  /** Samples and spans cover the same time, so only one kind is read. */
  private buildRows(isTruncated: boolean): Pick<Description, 'payloadType' | 'counts'> {
    const { spans, samples, stacks, stillWorking } = this;
    if (!this.hasSampleEvents && samples.size === 0) {
      for (const order of spans.byTrack(stillWorking)) {
        this.repairs += pairEvents(spans, order, isTruncated) + nestSpans(spans, order, stacks, frameOfName);
      }
      return { payloadType: 'tracing', counts: 'calls' };
    }
    for (let span = 0; span < spans.size; span++) {
      if (spans.kind[span] === Kind.begin || spans.end[span] > spans.start[span]) this.unreadEvents++;
    }
    if (this.hasSampleEvents) {
      this.unreadEvents += samples.size;
      this.replaySampleEvents(isTruncated);
      return { payloadType: 'sampling', counts: 'none' };
    }
    for (const order of samples.byTrack(stillWorking)) {
      order.forEach((sample, index) => {
        const node = this.frames.nodeOf(samples.name[sample], stacks, isTruncated);
        const nextTs = samples.start[order[index + 1] ?? sample];
        stacks.rows.add(samples.track[sample], node, samples.start[sample], nextTs - samples.start[sample], 1);
      });
    }
    return { payloadType: 'sampling', counts: 'samples' };
  }

  private replaySampleEvents(isTruncated: boolean): void {
    const { openFrames, sampleEvents: held } = this;
    openFrames.closeAll(-Infinity, isTruncated);
    for (const order of held.byTrack(this.stillWorking)) {
      openFrames.beginTrack(held.track[order[0]]);
      for (const event of order) {
        if (held.kind[event] === Kind.begin) openFrames.open(held.name[event], held.start[event]);
        else openFrames.close(held.name[event], held.start[event]);
      }
      openFrames.closeAll(-Infinity, isTruncated);
    }
  }

  private readObject(): void {
    const { json, event } = this;
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const key = json.key(fileKeys);
      if (json.skipNull()) continue;
      if (key === 'traceEvents') this.readEvents();
      else if (key === 'stackFrames') this.frames.read(json);
      else if (key === 'otherData' && json.isAtObject()) {
        for (let next = json.enterObject(); next; next = json.nextMember()) {
          if (json.key(otherDataKeys) !== '' && json.isAtString()) this.exporter = json.string();
          else json.skipValue();
        }
      } else if (key === 'samples') {
        for (let next = json.enterArray(); next; next = json.nextElement()) {
          event.read();
          if (Number.isNaN(event.ts)) this.repairs++;
          else this.samples.add(Kind.sample, this.trackOfEvent(), event.stackFrame, event.ts);
        }
      } else json.skipValue();
    }
  }

  private readEvents(): void {
    const { json, event } = this;
    for (let more = json.enterArray(); more; more = json.nextElement()) {
      this.isBetweenEvents = json.peek() === -1;
      event.read();
      this.isBetweenEvents = true;
      const { phase, ts, duration } = event;
      if (phase === '') continue;
      if (phase === 'M') this.readMetadata();
      else if (phase !== 'B' && phase !== 'E' && phase !== 'X') this.unreadEvents++;
      else if (Number.isNaN(ts) || (phase === 'X' && !(duration >= 0))) this.repairs++;
      else if (phase === 'X') this.spans.add(Kind.complete, this.trackOfEvent(), event.name, ts, ts + duration);
      else if (event.isSampleEvent && event.stackFrame !== noName) this.takeSampleEvent();
      else this.spans.add(phase === 'B' ? Kind.begin : Kind.end, this.trackOfEvent(), event.name, ts);
    }
  }

  /** TraceEvent writes thread after thread, each in time order, so its events need not be held. */
  private takeSampleEvent(): void {
    const { event, openFrames } = this;
    const track = this.trackOfEvent();
    const frame = frameOfId(event.stackFrame);
    this.hasSampleEvents = true;
    this.frames.noteEventName(event.stackFrame, event.name);
    if (!this.streams)
      return this.sampleEvents.add(event.phase === 'B' ? Kind.begin : Kind.end, track, frame, event.ts);
    if (track !== this.streamedTrack) {
      if (!openFrames.isEmpty) throw new Interleaved();
      openFrames.beginTrack((this.streamedTrack = track), this.tracks[track].lastTs);
    }
    if (event.phase === 'B') openFrames.open(frame, event.ts);
    else openFrames.close(frame, event.ts);
    this.tracks[track].lastTs = openFrames.now;
  }

  private readMetadata(): void {
    const { name, pid, nameArgument } = this.event;
    const kind = this.names.textOf(name);
    if (kind === 'thread_name') this.tracks[this.trackOfEvent()].name = nameArgument;
    // Some tools give the whole command line here.
    else if (kind === 'process_name') this.processNames.set(pid, nameArgument.split(/ -/)[0].replace(/^.*[\\/]/s, ''));
  }

  private trackOfEvent(): number {
    const { pid, tid } = this.event;
    const key = pid * (limits.names.most + 1) + tid;
    let track = this.trackNumbers.get(key);
    if (track === undefined) {
      const threadId = this.names.textOf(tid) || undefined;
      track = this.tracks.push({ name: '', threadId, scale: 0, pid, lastTs: -Infinity }) - 1;
      checkLimit(this.tracks.length, limits.threads);
      this.trackNumbers.set(key, track);
    }
    return track;
  }
}
