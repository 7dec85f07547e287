import type { CounterSeries, Live, Series } from '../contract/schemas/counters.ts';
import { isProgramsCounter, keyOfCounter, thinned, toSeries } from '../contract/series.ts';
import { findSymptoms } from '../diagnosis/causes/symptoms.ts';
import { bookMemory, summarizeMemory } from '../dotnet/memory.ts';
import { chartedVitals, computeVitals, isCharted } from '../dotnet/vitals.ts';
import type { Reading } from './watch.ts';

export const historyLimits = { keptMs: 600_000, points: 1200, series: 3000 };

type Summary = Pick<Live, 'startMs' | 'endMs' | 'vitals' | 'memory' | 'symptoms' | 'counterCount' | 'counters'>;

/** The last minutes of each counter. Its size is bounded, however long it is fed and however many tags come and go. */
export class CounterHistory {
  private latestMs = 0;
  private readonly byKey = new Map<string, CounterSeries>();
  private prunedAtMs = 0;

  get series(): CounterSeries[] {
    return [...this.byKey.values()];
  }

  /** False if there is no room for another series. */
  add({ timeMs, value, ...counter }: Reading): boolean {
    this.latestMs = Math.max(this.latestMs, timeMs);
    if (timeMs - this.prunedAtMs > historyLimits.keptMs / 100) this.prune(timeMs);
    const key = keyOfCounter(counter);
    if (!this.byKey.has(key) && this.byKey.size < historyLimits.series)
      this.byKey.set(key, { ...counter, timeMs: [], values: [] });
    const series = this.byKey.get(key);
    if (!series) return false;
    // A new session has its own clock, which may be a moment behind.
    series.timeMs.push(Math.max(timeMs, series.timeMs.at(-1) ?? 0));
    series.values.push(value);
    return true;
  }

  summarize(intervalMs: number, withCounters: boolean): Summary {
    const { series, latestMs } = this;
    const vitals = computeVitals(series);
    const [moments, counters] = [bookMemory(vitals), series.filter(isProgramsCounter)];
    return {
      startMs: Math.min(latestMs, ...series.map(({ timeMs }) => timeMs[0])),
      endMs: latestMs,
      vitals: chartedVitals(vitals).map((each) => thinned(each)),
      memory: summarizeMemory(moments),
      symptoms: findSymptoms(vitals, latestMs, intervalMs, moments),
      counterCount: counters.length,
      counters: withCounters ? counters.map((each) => thinned(toSeries(each), 100)) : undefined,
    };
  }

  /** The vitals that have a reading in the last interval, each with only that reading. */
  latestVitals(intervalMs: number): [name: string, latest: Series][] {
    return Object.entries(computeVitals(this.series))
      .filter(([name, { timeMs }]) => isCharted(name) && timeMs[timeMs.length - 1] > this.latestMs - 1.5 * intervalMs)
      .map(([name, each]) => [name, { ...each, timeMs: each.timeMs.slice(-1), values: each.values.slice(-1) }]);
  }

  private prune(nowMs: number): void {
    this.prunedAtMs = nowMs;
    for (const [key, { timeMs, values }] of this.byKey) {
      const old = timeMs.findLastIndex((atMs) => atMs < nowMs - historyLimits.keptMs) + 1;
      for (const column of [timeMs, values]) column.splice(0, Math.max(old, column.length - historyLimits.points));
      if (!values.length) this.byKey.delete(key);
    }
  }
}
