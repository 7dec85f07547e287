import type { Problem } from '../../contract/schemas/basics.ts';
import type { Counter, CounterSeries } from '../../contract/schemas/counters.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { unreadable } from '../text/problems.ts';
import { readTimestamps } from './timestamps.ts';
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
  private readonly rows = { series: [] as number[], timestamp: [] as number[], value: [] as number[] };

  add(row: Row): void {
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
    checkLimit(this.rows.value.push(row.value), limits.readings);
  }

  toDataset(known: Pick<Description, 'format' | 'program'>, warnings: Problem[]): Dataset {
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
    return {
      ...withoutStacks(description),
      runtime: { gcs: [], pauses: [], jit: [], threadPool: [], counters: this.series.map(inTimeOrder) },
      warnings: [...warnings, ...times.warnings],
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
      series.values.push(this.rows.value[row]);
      lastMs = Math.max(lastMs, collection.timeMs);
    }
    return lastMs;
  }
}

/** A spreadsheet may have sorted the rows. */
function inTimeOrder(series: CounterSeries): CounterSeries {
  const order = [...series.timeMs.keys()].sort((a, b) => series.timeMs[a] - series.timeMs[b]);
  return { ...series, timeMs: order.map((at) => series.timeMs[at]), values: order.map((at) => series.values[at]) };
}
