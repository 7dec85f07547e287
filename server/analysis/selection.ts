import { formatMs, type Unit } from '../contract/format.ts';
import { metricLabels } from '../contract/metric-labels.ts';
import type { Interval } from '../contract/query-fields.ts';
import { metricNames, threadStates, type MetricName, type Query } from '../contract/query.ts';
import type { Profile, Samples } from '../profile/profile.ts';
import { statesOf } from './thread-states.ts';

/** The metrics that a profile has anything of, in the order of preference. */
export const metricsOf = ({ metrics }: Profile): MetricName[] =>
  metricNames.filter((name) => metrics[name]?.weight.some((weight) => weight > 0));

export const metricOf = (profile: Profile, { metric }: Query): MetricName =>
  metric === 'auto' ? (metricsOf(profile)[0] ?? 'time') : metric;

export function unitOf({ description }: Profile, metric: MetricName): Unit {
  return {
    time: description.timeUnit,
    allocations: 'bytes',
    contention: 'milliseconds',
    wait: 'milliseconds',
    exceptions: 'count',
  }[metric] as Unit;
}

const noSamples: Samples = { node: new Int32Array(), thread: new Int32Array(), weight: new Float64Array() };

/** The rows of one metric that a query's threads, range and state choose. */
export class Selection {
  readonly metric: MetricName;
  readonly samples: Samples;
  /** Whether a row stretches over its weight, and so can lie partly in a range. */
  readonly lasts: boolean;
  /** Filters that could not be applied. */
  readonly notices: string[] = [];
  private readonly isThreadChosen: Uint8Array;
  private readonly windows?: Interval[];
  private readonly states?: Uint8Array;
  private readonly wantedState: number;

  constructor(profile: Profile, query: Query) {
    this.metric = metricOf(profile, query);
    this.samples = profile.metrics[this.metric] ?? noSamples;
    if (this.samples === noSamples) this.notices.push(`This snapshot has no data for "${metricLabels[this.metric]}".`);
    this.lasts = unitOf(profile, this.metric) === 'milliseconds';

    const chosen = new Set(query.thread);
    this.isThreadChosen = Uint8Array.from(profile.threads, ({ id }) =>
      Number(!query.thread.length || chosen.delete(id)),
    );
    for (const id of chosen) this.notices.push(`This snapshot has no thread ${id}.`);

    this.wantedState = threadStates.findIndex((state) => state === query.state);
    if (this.metric === 'time' && query.state !== 'all') this.states = statesOf(profile, query);

    if (query.range && !this.samples.startMs)
      this.notices.push('This snapshot has no times, so a time range does not apply.');
    const { durationMs } = profile.description;
    if (query.range && this.samples.startMs && durationMs && query.range[0] > durationMs)
      this.notices.push(`This snapshot ends at ${formatMs(durationMs)}, before the time range begins.`);
    if (query.measured && !profile.measuredMs?.length)
      this.notices.push('This snapshot has no BenchmarkDotNet iterations.');
    const measured = query.measured && profile.measuredMs?.length ? profile.measuredMs : undefined;
    const [from, to] = query.range ?? [-Infinity, Infinity];
    if (this.samples.startMs && (measured || query.range)) {
      this.windows = (measured ?? [[from, to]])
        .map(([start, end]): Interval => [Math.max(start, from), Math.min(end, to)])
        .filter(([start, end]) => start < end);
    }
  }

  /** How much of a row counts, from 0 to 1. */
  shareOf(row: number): number {
    const { samples, states, windows } = this;
    if (!this.isThreadChosen[samples.thread[row]] || (states && states[row] !== this.wantedState)) return 0;
    if (!windows || !samples.startMs) return 1;

    const start = samples.startMs[row];
    const length = this.lasts ? samples.weight[row] : 0;
    let inside = 0;
    for (let index = 0; index < windows.length && windows[index][0] <= start + length; index++) {
      const from = windows[index][0];
      const to = windows[index][1];
      if (from <= start && start + length < to) return 1;
      inside += Math.max(0, Math.min(to, start + length) - Math.max(from, start));
    }
    return length > 0 ? inside / length : 0;
  }
}
