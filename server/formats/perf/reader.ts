import type { MetricInfo, Problem } from '../../contract/schemas/basics.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { RowsBuilder } from '../../model/builders.ts';
import type { Dataset, Metric } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { forEachLine } from '../text/lines.ts';
import { NameTable } from '../text/name-table.ts';
import { counted, truncatedBefore, truncatedFile } from '../text/problems.ts';
import { SkippedLines } from '../text/skipped-lines.ts';
import { StackBuilder, toMetricId } from '../text/stack-builder.ts';
import { decodeName, type TextWindow } from '../text/text-window.ts';
import { parseFrameLine, type PerfFrame } from './frame-line.ts';
import { parseSampleLine, type SampleLine } from './sample-line.ts';
import { PerfThreads } from './threads.ts';
import { TimeRows } from './time-rows.ts';

type Frame = PerfFrame & { fn: number; wasOutermost: boolean };

const [tab, space, hash] = [0x09, 0x20, 0x23];

export function readPerf(window: TextWindow): Dataset {
  const reader = new PerfReader(window.input.sizeBytes);
  forEachLine(window, (bytes, start, end, lineNumber, isLast) => reader.addLine(bytes, start, end, lineNumber, isLast));
  return reader.finish();
}

class PerfReader {
  private readonly stacks = new StackBuilder();
  private readonly threads = new PerfThreads();
  private readonly time = new TimeRows();
  private readonly events = new Map<string, RowsBuilder>();
  private readonly frameLines = new NameTable();
  private readonly frames: (Frame | undefined)[] = [];
  private isCut = false;
  private sample?: SampleLine;
  private stack: Frame[] = [];
  private originMs?: number;
  private endMs = 0;
  private readonly counts = { samples: 0, withoutMap: 0, withCallers: 0 };
  private readonly skipped = new SkippedLines(
    'with neither a frame nor the thread, time and event of a sample',
    'write the file with perf script -F +pid,+ip,+sym,+dso and no other options',
  );
  /** With callers, perf ends each sample with an empty line. */
  private readonly emptyLine = { isSeen: false, isLatest: false };

  constructor(private readonly sizeBytes: number) {}

  addLine(bytes: Buffer, start: number, end: number, lineNumber: number, isLast: boolean): void {
    const { skipped, emptyLine } = this;
    if (start === end && !isLast) emptyLine.isSeen = emptyLine.isLatest = !!this.sample;
    if (start === end || bytes[start] === hash) return;
    const text = bytes[start] === tab ? '' : decodeName(bytes.subarray(start, end));
    // Options such as --show-task-events add the records of perf's own bookkeeping.
    if (text.includes('PERF_RECORD_')) return this.endSample();
    const sample = text && parseSampleLine(text);
    if (sample) {
      this.endSample();
      this.sample = sample;
      emptyLine.isLatest = false;
      skipped.readCount++;
      return;
    }
    const isIndented = bytes[start] <= space;
    const frame = this.sample && isIndented ? this.frameOf(this.frameLines.numberOf(bytes, start, end)) : undefined;
    if (frame && (!isLast || / \(.*\)\s*$/.test(bytes.toString('latin1', Math.max(start, end - 1000), end)))) {
      skipped.readCount++;
      return checkLimit(this.stack.push(frame), limits.depth);
    }
    // `-F +srcline` gives a frame a second line.
    if (/^\s+(\S+(:\d+|\[[\da-f]+\])\s*)?$/.test(bytes.toString('latin1', start, Math.min(end, start + 1000)))) return;
    if (isLast) {
      if (isIndented) this.sample = undefined;
      this.isCut = true;
      return;
    }
    skipped.add(lineNumber);
    // The frames that follow may be those of a sample that could not be read.
    if (!isIndented) this.endSample();
  }

  finish(): Dataset {
    if (this.lacksOuterFrames()) [this.sample, this.isCut] = [undefined, true];
    this.endSample();
    if (!this.counts.samples)
      throw this.skipped.count ? this.skipped.refusal() : truncatedBefore('the end of its first sample');
    const { rows: timeRows, unit, waits } = this.time.finish();
    const { program, processId, ...threads } = this.threads.describe();
    const description: Description = {
      format: 'perf',
      payloadType: 'sampling',
      timeUnit: unit,
      counts: 'samples',
      sampler: 'kernel',
      os: 'Linux',
      program,
      processId,
      durationMs: this.endMs || undefined,
    };
    const metrics: [Metric, ...Metric[]] = [{ info: describeTimeMetric(description), rows: timeRows }];
    const describe = (name: string, more: Partial<MetricInfo> = {}): MetricInfo => {
      const id = toMetricId(
        name,
        metrics.map(({ info }) => info.id),
      );
      return { id, label: name, unit: 'count', counts: 'events', pprofType: id, ...more };
    };
    for (const [event, rows] of this.events)
      metrics.push({ info: describe(event), rows: rows.samples(rows.size, { times: true, counts: true }) });
    if (waits)
      metrics.push({ info: describe('off-cpu', { label: 'Time off the core', unit: 'milliseconds' }), rows: waits });
    const stacks = this.stacks.finish(...metrics.map(({ rows }) => rows.node));
    return { description, ...threads, ...stacks, metrics, warnings: [...this.listWarnings()] };
  }

  /** Editors remove a last empty line, so a sample without one is still whole if it ends where another did. */
  private lacksOuterFrames(): boolean {
    const { isSeen, isLatest } = this.emptyLine;
    return !!this.sample && this.counts.withCallers > 0 && isSeen && !isLatest && !this.stack.at(-1)?.wasOutermost;
  }

  private frameOf(line: number): Frame | undefined {
    if (line === this.frames.length) {
      const frame = parseFrameLine(this.frameLines.textOf(line));
      this.frames.push(frame && { ...frame, fn: this.stacks.addFunction(frame.name), wasOutermost: false });
    }
    return this.frames[line];
  }

  private endSample(): void {
    const { sample, counts } = this;
    let { stack } = this;
    [this.sample, this.stack] = [undefined, []];
    if (!sample) return;
    // Without -g, the one frame is on the sample's own line.
    if (!stack.length && /^[\da-f]+ /.test(sample.rest))
      stack = [this.frameOf(this.frameLines.numberOfText(sample.rest)) ?? []].flat();
    const thread = this.threads.find(sample);
    let node = 0;
    for (let depth = stack.length - 1; depth >= 0; depth--) {
      node = this.stacks.childOrSame(node, stack[depth].fn);
      thread.isDotNet ||= stack[depth].isDotNet;
      thread.processId ??= stack[depth].processId;
    }
    if (stack.length) stack[stack.length - 1].wasOutermost = true;
    counts.samples++;
    counts.withoutMap += Number(stack.some(({ lacksMap }) => lacksMap));
    counts.withCallers += Number(stack.length > 1);
    // Samples of different processors can be slightly out of order.
    const atMs = (this.endMs = Math.max(this.endMs, sample.timeMs - (this.originMs ??= sample.timeMs)));
    if (this.time.add(sample, thread.index, node, atMs)) return;
    if (!this.events.has(sample.event))
      checkLimit(this.events.set(sample.event, new RowsBuilder()).size, limits.metrics);
    this.events.get(sample.event)?.add(thread.index, node, atMs, sample.period ?? 1, 1);
  }

  private *listWarnings(): Iterable<Problem> {
    const { samples, withoutMap, withCallers } = this.counts;
    if (this.isCut) yield truncatedFile(this.sizeBytes, 'its last sample is left out');
    yield* this.skipped.warnings();
    if (withoutMap > samples / 10) {
      const message = `${counted(withoutMap, 'sample')} of ${samples.toLocaleString('en-US')} have managed frames without names; start the program with DOTNET_PerfMapEnabled=1 and DOTNET_EnableWriteXorExecute=0, and run perf script on that machine.`;
      yield { code: 'no-symbols', message };
    }
    if (samples > 10 && withCallers < samples / 2)
      yield {
        code: 'no-stacks',
        message:
          'Most samples have no callers; record with perf record -g, which follows frame pointers, and print with perf script -F +pid,+ip,+sym,+dso.',
      };
    if (this.time.unendedWaits > 0) {
      const message = `The end of ${counted(this.time.unendedWaits, 'wait')} was not recorded, so blocked time is too low; record all processors, with perf record -a.`;
      yield { code: 'waits-unended', message };
    }
  }
}
