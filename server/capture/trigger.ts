import type { Condition } from '../contract/condition.ts';
import type { Series } from '../contract/schemas/counters.ts';
import { formatAmount } from '../contract/series.ts';
import { computeVitals, vitalProviders } from '../dotnet/vitals.ts';
import { CounterHistory } from './counter-history.ts';
import type { CounterGroup } from './counter-list.ts';
import type { Place } from './machine.ts';
import type { OtherTools } from './other-tools.ts';
import { CounterWatch } from './watch.ts';

export interface Trigger {
  condition: Condition;
  /** Every reading of this long must meet it. */
  holdMs?: number;
  takesOver?: boolean;
  /** How much to keep of the time before it fires. Without it, the recording starts only then. */
  beforeMs?: number;
}

export interface TriggerOptions extends Omit<Trigger, 'condition'>, Place {
  /** Without one, any symptom fires. */
  condition?: Condition;
  pid: number;
  signal: AbortSignal;
  others?: OtherTools;
  onValue?(value: string): void;
  /** With this the watch goes on until the signal, since before .NET 8 its end would stop a recording's counters. */
  onMet?(value: string): void;
  onNote(note: string): void;
}

const runtimeCounters = {
  cpu: 'cpu-usage',
  memory: 'working-set',
  heap: 'gc-heap-size',
  queue: 'threadpool-queue-length',
};
/** The rest of a collection's readings arrive within this time. */
const settleMs = 50;
const meterPatienceMs = 10_000;

const groupFor = ({ vital }: Condition): CounterGroup =>
  vital === 'latency'
    ? { provider: vitalProviders.hosting, names: ['http.server.request.duration'], meter: 'preferred' }
    : { provider: vitalProviders.runtime, names: [runtimeCounters[vital]], meter: 'never' };

export const describeCause = (condition: Condition | undefined, value: string): string =>
  condition ? `${condition.vital} is ${value} (${condition.text})` : value;

/** Follows a series as it grows, and tells whether its newest readings have met the condition for long enough. */
export function holdTest({ condition, holdMs = 0 }: Trigger): (series: Series, intervalMs: number) => boolean {
  let seenMs = -Infinity;
  let sinceMs: number | undefined;
  return ({ timeMs, values }, intervalMs) => {
    for (const [point, atMs] of timeMs.entries()) {
      if (atMs <= seenMs) continue;
      // A second without requests has no latency, but a slow request covers the time that it took.
      const coveredMs = Math.max(intervalMs, condition.vital === 'latency' ? values[point] : 0);
      const followsOn = atMs - seenMs < coveredMs + 4 * intervalMs;
      sinceMs = values[point] > condition.above ? ((followsOn ? sinceMs : undefined) ?? atMs - intervalMs) : undefined;
      seenMs = atMs;
    }
    return sinceMs !== undefined && seenMs - sinceMs >= holdMs - intervalMs / 10;
  };
}

/** Watches the one counter that a condition needs, or all vitals. Gives the value that met it, or why the wait is over. */
export async function waitForTrigger(options: TriggerOptions): Promise<{ value: string } | 'ended' | 'stopped'> {
  const { pid, condition, signal, onNote } = options;
  if (signal.aborted) return 'stopped';
  const history = new CounterHistory();
  const hasHeld = condition && holdTest({ ...options, condition });
  let met: string | undefined;
  let check: NodeJS.Timeout | undefined;
  function findMet(): string | undefined {
    if (!condition) return history.summarize(watch.intervalMs, false).symptoms.at(0)?.title;
    const series = computeVitals(history.series)[condition.vital];
    if (!series) return undefined;
    const value = formatAmount(series.values[series.values.length - 1], series);
    options.onValue?.(value);
    return hasHeld?.(series, watch.intervalMs) ? value : undefined;
  }
  function judge(): void {
    if (met || !(met = findMet())) return;
    if (options.onMet) options.onMet(met);
    else watch.stop();
  }
  const watch = new CounterWatch({
    pid,
    machine: options.machine,
    groups: condition && [groupFor(condition)],
    takesOver: options.takesOver,
    others: options.others,
    onNote,
    onReading(reading) {
      history.add(reading);
      clearTimeout(check);
      check = setTimeout(judge, settleMs);
    },
  });
  const doubt = setTimeout(() => {
    if (condition?.vital === 'latency' && !watch.hasMeter(vitalProviders.hosting))
      onNote('The process reports no request latency so far: that takes ASP.NET Core 8 or later.');
  }, meterPatienceMs);
  const stop = (): void => watch.stop();
  signal.addEventListener('abort', stop);
  try {
    const { hasEnded } = await watch.done;
    return signal.aborted ? 'stopped' : hasEnded || met === undefined ? 'ended' : { value: met };
  } finally {
    signal.removeEventListener('abort', stop);
    clearTimeout(check);
    clearTimeout(doubt);
  }
}
