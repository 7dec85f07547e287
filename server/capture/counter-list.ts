import { randomUUID } from 'node:crypto';
import { DotflameError } from '../contract/errors.ts';
import { vitalProviders } from '../dotnet/vitals.ts';
import type { OtherTools } from './other-tools.ts';
import { informational, type Provider } from './provider-syntax.ts';

export interface CounterGroup {
  provider: string;
  /** Empty for all. */
  names: string[];
  /** As in dotnet-counters, `preferred` takes a provider's meter, and its EventCounters only if it has none. */
  meter: 'preferred' | 'never' | 'too';
}

/** Tools that read a program's meters at the same time must agree on these. */
export interface MeterSettings {
  intervalSeconds: number;
  mostHistograms: number;
  mostSeries: number;
}

/** The defaults of Microsoft's tools, so that one that shares its session can be started beside dotflame. */
export const usualSettings: MeterSettings = { intervalSeconds: 1, mostHistograms: 10, mostSeries: 1000 };

/** A web server has a histogram for each route and status. */
export const manyHistograms = 300;

export const vitalGroups: CounterGroup[] = [
  { provider: vitalProviders.runtime, names: [], meter: 'too' },
  { provider: vitalProviders.hosting, names: [], meter: 'preferred' },
];

const eventCountersPrefix = 'EventCounters\\';
const entryPattern = /\s*([^,[\]\s][^,[\]]*?)\s*(?:\[([^[\]]*)\])?\s*(?:,(?!$)|$)/gy;

/** dotnet-counters' list: `System.Runtime[cpu-usage,working-set],Shop`. */
export function parseCounterList(list: string): CounterGroup[] {
  const entries = [...list.matchAll(entryPattern)];
  if (!list || entries.map(([whole]) => whole).join('') !== list)
    throw new DotflameError('usage', `"${list}" is no list of counters: write it as Provider,Other[counter,counter].`);
  const groups = new Map<string, CounterGroup>();
  for (const [, name, counters = ''] of entries) {
    const meter = name.startsWith(eventCountersPrefix) ? 'never' : 'preferred';
    const provider = meter === 'never' ? name.slice(eventCountersPrefix.length) : name;
    const names = counters.split(',').flatMap((each) => each.trim() || []);
    const earlier = groups.get(provider);
    if (earlier && earlier.meter !== meter)
      throw new DotflameError('usage', `${provider} is listed with and without ${eventCountersPrefix}: choose one.`);
    const wantsAll = !names.length || earlier?.names.length === 0;
    groups.set(provider, { provider, meter, names: wantsAll ? [] : [...(earlier?.names ?? []), ...names] });
  }
  return [...groups.values()];
}

export const meterProvider = 'System.Diagnostics.Metrics';
const meterKeywords = { values: 0x2n, publishedInstruments: 0x4n };

/** The runtime keeps the shortest interval that it was asked for, also after that tool has gone. So another tool's is never shortened. */
export function eventCountersOf(name: string, seconds: number, { counterSeconds, isUnknown }: OtherTools): Provider {
  const interval = String(Math.max(seconds, counterSeconds[name.toLowerCase()] ?? 0));
  return { name, keywords: 0n, level: 1, arguments: isUnknown ? {} : { EventCounterIntervalSec: interval } };
}

/** Says why the runtime's counters come less often than was asked. */
export function noteSlowCounters(seconds: number, { counterSeconds, isUnknown }: OtherTools): string | undefined {
  const theirs = counterSeconds[vitalProviders.runtime.toLowerCase()] ?? 0;
  if (!isUnknown && theirs <= seconds) return undefined;
  return `Another tool ${isUnknown ? 'is connected, so EventCounters come only if it asks for them' : `reads EventCounters every ${theirs} s, so dotflame does too`}. --take-over sets dotflame's interval, for that tool as well.`;
}

export function counterProviders(
  groups: CounterGroup[],
  { intervalSeconds, mostHistograms, mostSeries }: MeterSettings,
  others: OtherTools,
  listsMeters = false,
): Provider[] {
  const eventCounters = groups.map(({ provider }) => eventCountersOf(provider, intervalSeconds, others));
  const meters = groups
    .filter(({ meter }) => meter !== 'never')
    .flatMap(({ provider, names }) => (names.length ? names.map((name) => `${provider}\\${name}`) : provider));
  if (!meters.length) return eventCounters;
  const metrics: Provider = {
    name: meterProvider,
    keywords: meterKeywords.values | (listsMeters ? meterKeywords.publishedInstruments : 0n),
    level: informational,
    arguments: {
      SessionId: 'SHARED',
      // The runtime counts an id once but subtracts at every stop, so one that came again would stop another tool's meters.
      ClientId: randomUUID(),
      Metrics: meters.join(','),
      RefreshInterval: String(intervalSeconds),
      MaxTimeSeries: String(mostSeries),
      MaxHistograms: String(mostHistograms),
    },
  };
  return [...eventCounters, metrics];
}
