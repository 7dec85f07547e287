import type { Problem } from '../../contract/schemas/basics.ts';
import type { Counter, CounterSeries } from '../../contract/schemas/counters.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { counted, unreadable } from '../text/problems.ts';
import type { SkippedLines } from '../text/skipped-lines.ts';
import { faultOfTime, readTimestamps, zonedMs } from './timestamps.ts';
import { withoutStacks } from '../without-stacks.ts';

interface Row {
  timestamp: string;
  provider: string;
  /** With its unit, and a rate's interval: `dotnet.gc.pause.time (s / 2 sec)`. */
  display: string;
  tags: string;
  type: string;
  value: number;
}

/** A CSV's times are whole seconds, so the readings of one collection may differ by that much. */
const resolutionMs = 1000;
/** A busy program reports late, so only a much longer silence is a gap. */
const leastGap = { intervals: 5, ms: 10_000 };

function toCounter({ provider, display, tags, type }: Row): Counter {
  const [, name, bracketed = ''] = /^(.+?)(?: \(([^()]*)\))?$/s.exec(display) ?? ['', display];
  const [, unit, seconds] = /^(.*?)(?: \/ (\d+(?:[.,]\d+)?) sec)?$/s.exec(bracketed) as (string | undefined)[];
  const intervalMs = type === 'Rate' ? Number(seconds?.replace(',', '.') ?? 1) * 1000 || 1000 : undefined;
  return { provider, name, displayName: name, unit: unit === 'Count' ? '' : (unit ?? ''), tags, intervalMs };
}

/** The rows of a file of dotnet-counters. Their times can be read only once all are known. */
export class Readings {
  private readonly series: CounterSeries[] = [];
  private readonly seriesNumbers = new Map<string, number>();
  /** Each timestamp that differs from the one before. */
  private readonly timestamps: string[] = [];
  private readonly rows = { series: [] as number[], timestamp: [] as number[] };
  readonly values: number[] = [];
  private acceptedTime = '';
  private localTimeCount = 0;
  private firstTimeFault?: string;

  constructor(private readonly skipped: SkippedLines) {}

  /** To be asked before `add`. */
  acceptsTime(text: string): boolean {
    if (text === this.acceptedTime) return true;
    if (Number.isNaN(zonedMs(text))) {
      checkLimit(++this.localTimeCount, limits.localTimes);
      const fault = faultOfTime(text);
      this.firstTimeFault ??= fault;
      if (fault) return false;
    }
    this.acceptedTime = text;
    return true;
  }

  add(row: Row): void {
    checkLimit(++this.skipped.readCount, limits.readings);
    if (!Number.isFinite(row.value)) return;
    const key = `${row.provider}\n${row.display}\n${row.tags}`;
    if (!this.seriesNumbers.has(key)) {
      checkLimit(key.length, limits.nameChars);
      this.seriesNumbers.set(key, this.series.push({ ...toCounter(row), timeMs: [], values: [] }) - 1);
      checkLimit(this.series.length, limits.counters);
    }
    if (row.timestamp !== this.timestamps.at(-1)) this.timestamps.push(row.timestamp);
    this.rows.series.push(this.seriesNumbers.get(key) as number);
    this.rows.timestamp.push(this.timestamps.length - 1);
    this.values.push(row.value);
  }

  toDataset(known: Pick<Description, 'format' | 'program'>, warnings: Problem[]): Dataset {
    if (!this.series.length && this.skipped.count)
      throw this.firstTimeFault ? unreadable(this.firstTimeFault) : this.skipped.refusal();
    if (!this.series.length)
      throw unreadable('The file has no readings: collect for longer, and check the names in --counters.');
    const times = readTimestamps(this.timestamps);
    const durationMs = this.fillSeries(times.timeMs);
    const description: Description = {
      ...known,
      payloadType: 'counters',
      timeUnit: 'milliseconds',
      counts: 'none',
      startedAt: times.startedAt,
      durationMs,
    };
    const counters = this.series.map(inTimeOrder);
    return {
      ...withoutStacks(description),
      runtime: { gcs: [], pauses: [], jit: [], threadPool: [], counters },
      warnings: [...warnings, ...this.skipped.warnings(), ...times.warnings, ...findGaps(times.timeMs, counters)],
    };
  }

  /** Gives all readings of one collection the same time, so that they can be added up. Returns the last time. */
  private fillSeries(timestampsMs: number[]): number {
    const collections = new Map<string, { writtenMs: number; timeMs: number; members: Set<number> }>();
    let lastMs = 0;
    for (const [row, number] of this.rows.series.entries()) {
      const [series, writtenMs] = [this.series[number], timestampsMs[this.rows.timestamp[row]]];
      let collection = collections.get(series.provider);
      if (!collection || collection.members.has(number) || Math.abs(writtenMs - collection.writtenMs) > resolutionMs) {
        const isInSameSecond = collection?.writtenMs === writtenMs && collection.members.has(number);
        collection = { writtenMs, timeMs: writtenMs + (isInSameSecond ? resolutionMs / 2 : 0), members: new Set() };
        collections.set(series.provider, collection);
      }
      collection.members.add(number);
      series.timeMs.push(collection.timeMs);
      series.values.push(this.values[row]);
      lastMs = Math.max(lastMs, collection.timeMs);
    }
    return lastMs;
  }
}

const stepsOf = (timeMs: Float64Array): Float64Array => timeMs.subarray(1).map((each, at) => each - timeMs[at]);

const describeSpan = (ms: number): string =>
  ms < 120_000 ? counted(Math.round(ms / 1000), 'second') : counted(Math.round(ms / 60_000), 'minute');

/** A chart draws a line across a time without readings, which looks like a measurement. */
function findGaps(timestampsMs: number[], counters: CounterSeries[]): Problem[] {
  const fullest = counters.reduce((a, b) => (b.timeMs.length > a.timeMs.length ? b : a));
  const intervals = stepsOf(Float64Array.from(fullest.timeMs)).sort();
  const leastMs = Math.max(leastGap.ms, leastGap.intervals * (intervals.at((intervals.length - 1) >> 1) ?? Infinity));
  const timeMs = Float64Array.from(timestampsMs).sort();
  const steps = stepsOf(timeMs);
  const gaps = steps.filter((step) => step > leastMs).sort();
  const longest = gaps.at(-1);
  if (!longest) return [];
  const others = gaps.length > 1 ? `, and has ${counted(gaps.length - 1, 'shorter gap')}` : '';
  const message = `The file has no readings for ${describeSpan(longest)}, from ${describeSpan(timeMs[steps.indexOf(longest)])} after its start${others}. The program or the machine stood still, or files were joined; nothing is known of that time.`;
  return [{ code: 'readings-gap', message }];
}

/** A spreadsheet may have sorted the rows. */
function inTimeOrder(series: CounterSeries): CounterSeries {
  const order = [...series.timeMs.keys()].sort((a, b) => series.timeMs[a] - series.timeMs[b]);
  return { ...series, timeMs: order.map((at) => series.timeMs[at]), values: order.map((at) => series.values[at]) };
}
