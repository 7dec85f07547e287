import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { Coverage } from '../../analysis/derive/states/overlap.ts';
import { stateTotals } from '../../analysis/derive/states/totals.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import { findPoolQueue } from '../../analysis/views/overview/pool-queue.ts';
import { sumCalls } from '../../analysis/views/requests/calls.ts';
import { measureRoutes } from '../../analysis/views/requests/route-table.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import type { Query } from '../../contract/query.ts';
import type { Mechanism } from '../../contract/schemas/diagnosis.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { countCompiledRegexes } from '../../dotnet/method-names.ts';
import { findMetric, timeRows, type Dataset } from '../../model/dataset.ts';
import { isExact } from '../../model/sampler.ts';
import { SpanKind, SpanStatus } from '../../model/spans.ts';
import { least } from '../thresholds.ts';
import { bookAwaits } from './awaits.ts';
import { amountOf, charge, countWaits, findEpisodes, groupBy, type Entry, type TimeLedger } from './entry.ts';
import { chargeLockWaits } from './lock-holders.ts';
import { bookThreads, unseen } from './threads.ts';
import { passesThrough, readUserStacks, Zone } from './user-stacks.ts';

const mostEntries = 50_000;

/** In a huge profile, small rows are booked together, under the stack of the one that completes a quantum. */
function bookInto({ entries, resting }: TimeLedger, quantum: number): (entry: Entry) => void {
  const open = new Map<string, Entry>();
  return (entry) => {
    const key = entry.state === 'rests' ? entry.state : entry.mechanism;
    const small = entry.amount < quantum ? open.get(key) : undefined;
    if (small && small.amount < quantum) Object.assign(small, entry, { amount: small.amount + entry.amount });
    else if (entry.amount > 0) {
      (entry.state === 'rests' ? resting : entries).push(entry);
      if (entry.amount < quantum) open.set(key, entry);
    }
  };
}

/** The rows of an event's metric, as entries that take no part in the ledger. */
export function entriesOfMetric(dataset: Dataset, id: string, mechanism: Mechanism, scale = 1): Entry[] {
  const rows = findMetric(dataset, id)?.rows;
  const own = new Map<number, number>();
  (rows?.asyncNode ?? rows?.node)?.forEach((node, row) =>
    own.set(node, (own.get(node) ?? 0) + scale * (rows?.weight[row] ?? 0)),
  );
  return [...own].map(([node, amount]) => ({
    ...unseen,
    amount,
    mechanism,
    family: 'processor',
    state: 'runs',
    node,
    seenAt: node,
  }));
}

/** The exceptions, and the calls that failed. */
export function listFailures(dataset: Dataset): Entry[] {
  const { kind, status, node } = dataset.spans ?? {};
  const failures = entriesOfMetric(dataset, 'exceptions', 'throwing');
  status?.forEach((each, span) => {
    if (each === SpanStatus.failed && kind?.[span] !== SpanKind.request)
      failures.push({
        ...unseen,
        amount: 1,
        mechanism: 'dependency',
        family: 'io',
        state: 'runs',
        node: node?.[span] ?? 0,
      });
  });
  return failures;
}

/** Pauses are retries if something beneath their method fails about as often. */
export function areRetries({ stacks }: TimeLedger, failures: Entry[], method: number, pauses: Entry[]): boolean {
  const failed = method ? amountOf(failures.filter(passesThrough(stacks, (fn) => fn === method))) : 0;
  return failed >= least.repeats && failed >= countWaits(pauses) / 2 && failed <= least.repeats * countWaits(pauses);
}

/** A pause between attempts holds up work, even on a thread of its own. */
function bookRetries(ledger: TimeLedger): void {
  const failures = listFailures(ledger.dataset);
  const pauses = ledger.resting.filter(({ family }) => failures.length && family === 'sleep');
  for (const [method, some] of groupBy(pauses, ({ node }) => ledger.stacks.method[node]))
    if (areRetries(ledger, failures, method, some))
      for (const entry of some) ledger.entries.push(Object.assign(entry, { state: 'blocks' }));
}

/** Where a method makes one call many times, preparing each and reading its answer are part of the calls. */
function joinRepeatedCalls({ dataset, stacks, entries }: TimeLedger): void {
  const calls = measureRoutes(dataset, null).measured.flatMap(({ route, requests }) =>
    sumCalls(dataset, route, requests),
  );
  const callers = new Set(
    calls.flatMap(({ kind, caller, perRequest }) =>
      kind !== 'activity' && caller && perRequest >= least.callsPerRequest ? caller : [],
    ),
  );
  for (const entry of entries)
    if (entry.family === 'processor' && stacks.call[entry.node] && callers.has(stacks.method[entry.node]))
      entry.family = 'io';
}

/** Where the sampler cannot see the runtime at work, its events say which part of the samples that was. */
function carveOut(
  entries: Entry[],
  mechanism: Mechanism,
  events: { startMs: number; durationMs: number }[],
  stopsAll: boolean,
): void {
  if (!events.length) return;
  const coverage = new Coverage();
  for (const { startMs, durationMs } of events) coverage.add(startMs, durationMs);
  const busy = entries.filter((entry) => ['computing', 'spinning', 'unknown', 'core'].includes(entry.mechanism));
  const overlaps = busy.map(
    ({ startMs, lengthMs, amount }) =>
      amount * Math.min(1, coverage.within(startMs, lengthMs) / (Math.min(amount, lengthMs) || 1)),
  );
  const bookedMs = amountOf(entries.filter((entry) => entry.mechanism === mechanism));
  const [reportedMs, seenMs] = [
    Math.max(0, sumOf(events, ({ durationMs }) => durationMs) - bookedMs),
    sumColumn(overlaps),
  ];
  const scale = stopsAll ? 1 : Math.min(1, reportedMs / seenMs);
  busy.forEach((entry, index) => {
    if (!overlaps[index]) return;
    entry.amount -= scale * overlaps[index];
    entries.push({
      ...entry,
      amount: scale * overlaps[index],
      mechanism,
      family: 'processor',
      isPresumed: false,
      state: entry.node ? 'runs' : 'caused',
    });
  });
  if (reportedMs > seenMs)
    entries.push({ ...unseen, amount: reportedMs - seenMs, mechanism, family: 'processor', state: 'caused' });
}

/** A collection belongs to who allocated: those that set one off, or else all who allocate, or else whoever ran. */
function chargeCollections({ dataset, stacks, entries }: TimeLedger): void {
  const collecting = entries.filter(({ mechanism }) => mechanism === 'collecting');
  const setsOff = ({ node, state }: Entry): boolean =>
    state === 'runs' &&
    stacks.method[node] + stacks.call[node] > 0 &&
    (stacks.zone[node] === Zone.gc || /^System\.GC\._?Collect/.test(dataset.functions.name[stacks.call[node]]));
  const triggers = entries.filter(setsOff);
  const isForced = !!dataset.runtime?.gcs.every(({ reason }) => reason.startsWith('Induced'));
  const allocators = triggers.length || isForced ? triggers : entriesOfMetric(dataset, 'allocations', 'collecting');
  if (allocators.length)
    charge(
      collecting.filter((entry) => !setsOff(entry)),
      allocators,
    );
  else if (isForced) for (const entry of collecting) entry.node = 0;
  else
    charge(
      collecting.filter(({ node }) => !stacks.method[node]),
      collecting.filter(({ node }) => stacks.method[node]),
    );
}

/** Compiling that dies down is a start, and belongs to no one method. What goes on is some method's doing. */
function setStartApart({ dataset, stacks, entries, durationMs }: TimeLedger): void {
  const compiling = entries.filter(({ mechanism, family }) => mechanism === 'compiling' && family !== 'runtime');
  const built = compiling.filter(({ node }) => stacks.roles[node] & (Role.buildsRegex | Role.buildsCode));
  const tenths = new Set(built.map(({ startMs }) => Math.floor((10 * startMs) / durationMs)));
  if (tenths.size >= 10 * least.lastingShare || countCompiledRegexes(dataset.functions.name) >= least.compiledRegexes)
    return;
  for (const entry of compiling) entry.family = 'start';
  if (amountOf(compiling) < least.minorShare * amountOf(entries)) return;
  const starting = new Coverage();
  for (const episode of findEpisodes(compiling, least.stallMs / 5)) starting.add(episode.startMs, episode.durationMs);
  const { parent, fn } = dataset.tree;
  const isLoader = dataset.functions.name.map((name) =>
    /^\[(lib)?(coreclr|host|ld-)|\.AssemblyLoadContext\./.test(name),
  );
  for (const entry of entries.filter(({ startMs, lengthMs }) => starting.within(startMs, lengthMs))) {
    let { node } = entry;
    while (node && !isLoader[fn[node]] && fn[node] !== stacks.method[node]) node = parent[node];
    if (isLoader[fn[node]] && entry.mechanism === 'computing')
      Object.assign(entry, { mechanism: 'loading', family: 'start' });
  }
}

/** The wait for a thread belongs to what filled the pool. A batch that queues all its work at once waits for nothing. */
function chargeQueue({ dataset, entries }: TimeLedger): void {
  const inPool = entries.filter(({ isInWork, state }) => isInWork && state !== 'caused');
  const hasClients = classifyFrames(dataset).some((roles) => roles & Role.servesRequests);
  const isBlocked = amountOf(inPool.filter(({ state }) => state === 'blocks')) > amountOf(inPool) / 2;
  const pieces = hasClients || isBlocked ? 100 : 0;
  const amount = (findPoolQueue(dataset)?.waitedMs ?? 0) / pieces;
  for (let piece = 0; amount && piece < pieces; piece++)
    entries.push({ ...unseen, amount, mechanism: 'queue', family: 'wait', state: 'caused' });
  charge(
    entries.filter(({ mechanism }) => mechanism === 'queue'),
    inPool,
  );
}

export function bookTime(dataset: Dataset, query: Query): TimeLedger {
  const windows = query.measured ? (dataset.measuredMs ?? []) : [];
  const durationMs = query.measured ? sumOf(windows, ([start, end]) => end - start) : durationOf(dataset);
  const ledger: TimeLedger = { dataset, stacks: readUserStacks(dataset), entries: [], resting: [], durationMs };
  const { entries, resting, stacks } = ledger;

  const { weight } = timeRows(dataset);
  const awaited = findMetric(dataset, awaitMetric.id)?.rows.weight ?? [];
  const book = bookInto(ledger, weight.length > mostEntries ? stateTotals(dataset, query).running / mostEntries : 0);
  bookThreads(dataset, stacks, query, book);
  if (!query.measured)
    bookAwaits(dataset, stacks, bookInto(ledger, awaited.length > mostEntries ? sumColumn(awaited) / mostEntries : 0));
  if (!weight.length) {
    for (const entry of entriesOfMetric(dataset, 'contention', 'lock'))
      book({ ...entry, family: 'lock', state: 'blocks' });
    entriesOfMetric(dataset, 'exceptions', 'throwing', least.throwMs).forEach(book);
  }
  if (dataset.description.timeUnit !== 'milliseconds') return ledger;

  if (!isExact(dataset) && dataset.runtime) {
    const isCounted = ({ startMs }: { startMs: number }): boolean =>
      !query.measured || windows.some(([start, end]) => startMs >= start && startMs < end);
    carveOut(entries, 'collecting', dataset.runtime.pauses.filter(isCounted), true);
    carveOut(
      entries,
      'compiling',
      dataset.runtime.jit.filter((each) => !each.isBackground && isCounted(each)),
      false,
    );
  }
  bookRetries(ledger);
  setStartApart(ledger);
  joinRepeatedCalls(ledger);
  // The logger's own thread works only because of the calls.
  const logging = entries.filter(({ family }) => family === 'logging');
  const isWriter = ({ node, isInWork }: Entry): boolean => !stacks.method[node] && !isInWork;
  charge(
    logging.filter(isWriter),
    logging.filter((entry) => !isWriter(entry)),
  );
  chargeLockWaits(ledger);
  chargeCollections(ledger);
  // A thread is often stopped just after it woke another, so where it waits for a core says little.
  charge(
    entries.filter(({ mechanism }) => mechanism === 'core'),
    entries.filter(({ state }) => state === 'runs'),
  );
  chargeQueue(ledger);
  ledger.resting = resting.filter(({ state }) => state === 'rests');
  return ledger;
}
