import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { Coverage } from '../../analysis/derive/states/overlap.ts';
import { stateTotals } from '../../analysis/derive/states/totals.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import type { Query } from '../../contract/query.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { findMetric, timeRows, type Dataset } from '../../model/dataset.ts';
import { isExact } from '../../model/sampler.ts';
import { bookAwaits } from './awaits.ts';
import { chargeConsequences } from './charges.ts';
import {
  amountOf,
  entriesOfMetric,
  newEntry,
  throwMsOf,
  where,
  type Entry,
  type Episode,
  type TimeLedger,
} from './entry.ts';
import { bookThreads } from './threads.ts';
import { readUserStacks } from './user-stacks.ts';

/** In a huge profile, small rows are booked together, under the stack of the one that completes a quantum. */
function bookInto(
  { entries, resting }: TimeLedger,
  rows: number,
  mostEntries: number,
  total: () => number,
): (entry: Entry) => void {
  const quantum = rows > mostEntries ? total() / mostEntries : 0;
  const open = new Map<string, Entry>();
  return (entry) => {
    const key = entry.state === 'rests' ? entry.state : entry.mechanism;
    const small = entry.amount < quantum ? open.get(key) : undefined;
    if (small) {
      const part = Math.min(entry.amount, quantum - small.amount);
      Object.assign(small, entry, { amount: small.amount + part });
      entry.amount -= part;
    }
    if (entry.amount <= 0) return;
    (entry.state === 'rests' ? resting : entries).push(entry);
    if (entry.amount < quantum) open.set(key, entry);
  };
}

/** Where the sampler cannot see the runtime at work, its events say which part of the samples that was. */
function carveOut(entries: Entry[], mechanism: Mechanism, events: Episode[]): void {
  const coverage = new Coverage(events);
  const busy = events.length ? where(entries, 'computing', 'spinning', 'unknown', 'core') : [];
  const overlaps = busy.map(
    ({ startMs, lengthMs, amount }) =>
      amount * Math.min(1, coverage.within(startMs, lengthMs) / (Math.min(amount, lengthMs) || 1)),
  );
  const unbookedMs = Math.max(0, sumOf(events, ({ durationMs }) => durationMs) - amountOf(where(entries, mechanism)));
  // A collection stops every thread, and the JIT only its own.
  const scale = mechanism === 'collecting' ? 1 : Math.min(1, unbookedMs / sumColumn(overlaps));
  busy.forEach((entry, index) => {
    const [amount, state] = [scale * overlaps[index], entry.node ? 'runs' : 'caused'] as const;
    if (!amount) return;
    entry.amount -= amount;
    entries.push({ ...entry, amount, mechanism, state, family: 'processor', isPresumed: false });
  });
  const unseenMs = unbookedMs - sumColumn(overlaps);
  if (unseenMs > 0) entries.push(newEntry(0, unseenMs, mechanism, 'processor', 'caused'));
}

export function bookTime(dataset: Dataset, query: Query, mostEntries = 50_000): TimeLedger {
  const windows = query.measured ? (dataset.measuredMs ?? []) : [];
  const durationMs = query.measured ? sumOf(windows, ([start, end]) => end - start) : durationOf(dataset);
  const hasClients = classifyFrames(dataset).some((roles) => roles & Role.servesRequests);
  const ledger: TimeLedger = {
    hasClients,
    dataset,
    stacks: readUserStacks(dataset, query),
    entries: [],
    resting: [],
    durationMs,
  };
  const [sampled, awaited] = [timeRows(dataset).weight, findMetric(dataset, awaitMetric.id)?.rows.weight ?? []];
  const book = bookInto(ledger, sampled.length, mostEntries, () => stateTotals(dataset, query).running);
  bookThreads(ledger, query, book);
  if (!query.measured)
    bookAwaits(
      ledger,
      bookInto(ledger, awaited.length, mostEntries, () => sumColumn(awaited)),
    );
  if (!sampled.length) {
    entriesOfMetric(dataset, 'contention', 'lock').forEach((entry) =>
      book({ ...entry, family: 'lock', state: 'blocks' }),
    );
    entriesOfMetric(dataset, 'exceptions', 'throwing', throwMsOf(dataset)).forEach(book);
  }
  if (dataset.description.timeUnit !== 'milliseconds') return ledger;
  if (!isExact(dataset) && dataset.runtime) {
    const isCounted = ({ startMs }: Episode): boolean =>
      !query.measured || windows.some(([start, end]) => startMs >= start && startMs < end);
    const compilations = dataset.runtime.jit.filter(({ isBackground }) => !isBackground);
    carveOut(ledger.entries, 'collecting', dataset.runtime.pauses.filter(isCounted));
    carveOut(ledger.entries, 'compiling', compilations.filter(isCounted));
  }
  chargeConsequences(ledger);
  return { ...ledger, resting: where(ledger.resting, 'rests') };
}
