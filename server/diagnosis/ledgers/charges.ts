import { Coverage } from '../../analysis/derive/states/overlap.ts';
import { findPoolQueue } from '../../analysis/views/overview/pool-queue.ts';
import { sumCalls } from '../../analysis/views/requests/calls.ts';
import { routesOf } from '../../analysis/views/requests/routes.ts';
import { waitsForPool } from '../../dotnet/awaited.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { countCompiledRegexes } from '../../dotnet/method-names.ts';
import { isBiased } from '../../model/sampler.ts';
import { SpanKind, SpanStatus } from '../../model/spans.ts';
import { least } from '../thresholds.ts';
import { amountOf, charge, countWaits, entriesOfMetric, findEpisodes, groupBy } from './entry.ts';
import { newEntry, split, where, type Entry, type TimeLedger } from './entry.ts';
import { chargeLockWaits } from './lock-holders.ts';
import { passesThrough, Zone } from './user-stacks.ts';

/** The exceptions, and the calls that failed or were refused, beneath a method. */
export function listFailures({ dataset, stacks }: TimeLedger, method: number): Entry[] {
  const { kind, status, statusCode, node } = routesOf(dataset).spans;
  const failures = entriesOfMetric(dataset, 'exceptions', 'throwing');
  for (const span of status.keys())
    if ((status[span] === SpanStatus.failed || statusCode[span] >= 400) && kind[span] !== SpanKind.request)
      failures.push(newEntry(node[span], 1, 'dependency'));
  return method ? failures.filter(passesThrough(stacks, method)) : failures;
}

/** Pauses are retries if something beneath their method fails about as often. The sampler can take several for one. */
export function areRetries(ledger: TimeLedger, method: number, pauses: Entry[]): boolean {
  const failed = method ? amountOf(listFailures(ledger, method)) : 0;
  return failed >= least.repeats && failed >= countWaits(pauses) / 2 && amountOf(pauses) >= failed * least.pauseMs;
}

/**
 * A pause between attempts holds up work, even on a thread of its own. So may one in a step, after which its thread works
 * elsewhere. A pause in the loop itself only paces it, even if something fails in each round.
 */
function wakeSleepers(ledger: TimeLedger): void {
  const { entries, resting, stacks } = ledger;
  const { fn, parent } = stacks.tree;
  for (const [method, pauses] of groupBy(where(resting, 'sleeping'), ({ node }) => stacks.method[node])) {
    if (!method || amountOf(pauses) < least.amountMs) continue;
    const [threads, isInside] = [new Set(pauses.map(({ thread }) => thread)), passesThrough(stacks, method)];
    const outside = entries.filter(
      (entry) =>
        threads.has(entry.thread) && entry.startMs > pauses[0].startMs && stacks.method[entry.node] && !isInside(entry),
    );
    const isStep = !pauses[0].isAwait && countWaits(outside) >= least.repeats;
    const followFailures = areRetries(ledger, method, pauses);
    // A catch block has a second frame of its method.
    const isCaught = followFailures && pauses.some(({ node }) => fn[parent[stacks.nodeOf[node]]] === method);
    const isCalled = pauses.some(({ node }) => stacks.outermost[node] !== method);
    const isPresumed = !(followFailures && (isStep || isCaught));
    if (isStep || isCaught || (followFailures && isCalled))
      for (const entry of pauses) entries.push(Object.assign(entry, { state: 'blocks', isPresumed }));
  }
}

/** A method that runs one program after another waits for them, also where it reads what they print. */
function wakeParents({ entries, resting, stacks }: TimeLedger): void {
  const isOfChild = ({ node }: Entry): boolean => !!(stacks.roles[node] & Role.runsChild);
  for (const [method, runs] of groupBy([...entries, ...resting].filter(isOfChild), ({ node }) => stacks.method[node])) {
    if (!method || countWaits(runs) < least.repeats) continue;
    const isInside = passesThrough(stacks, method);
    for (const entry of runs) entry.family = 'io';
    // Of an inlined WaitForExit only the wait is left.
    for (const entry of where(resting, 'rests').filter((each) => /io|wait/.test(each.family) && isInside(each)))
      entries.push(Object.assign(entry, { state: 'blocks', family: 'io', mechanism: 'dependency' }));
  }
}

/** One thread that writes to a socket and reads from it in the same method waits for answers, unless it is the one that gives them. */
function wakeAskers({ entries, resting, stacks: { method, roles } }: TimeLedger): void {
  const onNetwork = (some: Entry[]): Entry[] =>
    some.filter(({ node, isAwait }) => roles[node] & Role.network && !isAwait);
  const writers = new Set(onNetwork(entries).map(({ node }) => roles[node] & Role.asks && method[node]));
  for (const [reader, reads] of groupBy(onNetwork(where(resting, 'rests')), ({ node }) => method[node]))
    if (reader && writers.has(reader) && reads.every(({ thread }) => thread === reads[0].thread))
      for (const entry of reads) entries.push(Object.assign(entry, { state: 'blocks', isPresumed: true }));
}

/** A wait in a database driver's pool is none for the database, and no worker's rest. */
function markPoolWaits({ dataset: { tree, functions }, stacks, entries, resting }: TimeLedger): void {
  const isOfWait = (fn: number): boolean => /^(\[|System\.Threading\.|Interop|dynamicClass\.)/.test(functions.name[fn]);
  const inDrivers = [...entries, ...where(resting, 'rests')].filter(
    ({ node, state }) => stacks.roles[node] & Role.database && state !== 'runs',
  );
  for (const [leaf, waits] of groupBy(inDrivers, ({ node }) => stacks.leaf[node])) {
    let node = leaf;
    while (node && isOfWait(tree.fn[node])) node = tree.parent[node];
    if (!waitsForPool(functions.name[tree.fn[node]])) continue;
    for (const entry of where(waits, 'dependency', 'lock', 'waiting')) {
      if (entry.state === 'rests') entries.push(Object.assign(entry, { state: entry.isAwait ? 'awaits' : 'blocks' }));
      Object.assign(entry, { mechanism: 'connection', family: 'io' });
    }
  }
}

/** Where a method makes one call many times, preparing each and reading its answer are part of the calls. */
function joinRepeatedCalls({ dataset, stacks, entries }: TimeLedger): void {
  const calls = routesOf(dataset).all.flatMap((route) => sumCalls(dataset, route, route.requests));
  const repeated = calls.filter(
    ({ kind, caller, perRequest }) => kind !== 'activity' && caller && perRequest >= least.callsPerRequest,
  );
  const callers = new Set(repeated.map(({ caller }) => caller));
  for (const entry of entries)
    if (entry.family === 'processor' && stacks.call[entry.node] && callers.has(stacks.method[entry.node]))
      entry.family = 'io';
}

/** Compiling that dies down is a start, and belongs to no one method. What goes on is some method's doing. */
function setStartApart({ dataset, stacks, entries, durationMs }: TimeLedger): void {
  const { tree, functions } = dataset;
  const compiling = where(entries, 'compiling').filter(({ family }) => family !== 'runtime');
  const built = compiling.filter(({ node }) => stacks.roles[node] & (Role.buildsRegex | Role.buildsCode));
  const tenths = new Set(built.map(({ startMs }) => Math.floor((10 * startMs) / durationMs)));
  // The runtime's sampler sees little of the building, but each expression leaves its own methods.
  const isProven = isBiased(dataset) && countCompiledRegexes(functions.name) >= least.compiledRegexes;
  // Requests may come in bursts, and a start needs only the first few.
  const isPerRequest = tenths.size >= 5 && new Set(built.map(({ request }) => request)).size > least.routeRequests;
  if (tenths.size >= 10 * least.lastingShare || isProven || isPerRequest) return;
  for (const entry of compiling) entry.family = 'start';
  if (amountOf(compiling) < least.minorShare * amountOf(entries)) return;
  const starting = new Coverage(findEpisodes(compiling, least.stallMs / 5));
  const isLoader = functions.name.map((name) => /^\[(lib)?(coreclr|host|ld-)|\.AssemblyLoadContext\./.test(name));
  for (const entry of where(entries, 'computing').filter(({ startMs, lengthMs }) =>
    starting.within(startMs, lengthMs),
  )) {
    let { node } = entry;
    while (node && !isLoader[tree.fn[node]] && tree.fn[node] !== stacks.method[node]) node = tree.parent[node];
    if (isLoader[tree.fn[node]]) Object.assign(entry, { mechanism: 'loading', family: 'start' });
  }
}

/** A collection belongs to who allocated: those that set one off, or else all who allocate, or else whoever ran. */
function chargeCollections({ dataset, stacks: { method, call, zone }, entries }: TimeLedger): void {
  const collecting = where(entries, 'collecting');
  const setsOff = ({ node, state }: Entry): boolean =>
    state === 'runs' &&
    method[node] + call[node] > 0 &&
    (zone[node] === Zone.gc || /^System\.GC\._?Collect/.test(dataset.functions.name[call[node]]));
  const [triggers, others] = [entries.filter(setsOff), collecting.filter((entry) => !setsOff(entry))];
  const isForced = !!dataset.runtime?.gcs.every(({ reason }) => reason.startsWith('Induced'));
  const allocators = triggers.length || isForced ? triggers : entriesOfMetric(dataset, 'allocations', 'collecting');
  if (allocators.length) charge(others, allocators);
  else if (isForced) for (const entry of collecting) entry.node = 0;
  else charge(...split(collecting, ({ node }) => !method[node]));
}

/** The wait for a thread belongs to what filled the pool. A batch that queues all its work at once waits for nothing. */
function chargeQueue({ dataset, entries, hasClients }: TimeLedger): void {
  const inPool = entries.filter(({ isInWork, state }) => isInWork && state !== 'caused');
  const queuedMs =
    hasClients || amountOf(where(inPool, 'blocks')) > amountOf(inPool) / 2 ? findPoolQueue(dataset)?.waitedMs : 0;
  // In pieces, so that it can be shared out.
  for (let piece = 0; queuedMs && piece < 100; piece++)
    entries.push(newEntry(0, queuedMs / 100, 'queue', 'wait', 'caused'));
  charge(where(entries, 'queue'), inPool);
}

/** The pool spins between small pieces of work, and so because of who hands it those. A server's pool does at any load. */
function chargeSpinning({ entries, hasClients, stacks: { method } }: TimeLedger): void {
  const spins = where(hasClients ? [] : entries, 'spinning').filter(
    ({ node, family }) => !method[node] && family === 'processor',
  );
  // A little spinning beside long work is not that work's doing.
  if (amountOf(spins) < least.majorShare * amountOf(where(entries, 'runs'))) return;
  charge(
    spins,
    entries.filter(({ state, isInWork, node }) => state === 'runs' && isInWork && method[node]),
  );
}

/** Moves each entry to the stack and the family that answer for it. */
export function chargeConsequences(ledger: TimeLedger): void {
  const { entries, stacks } = ledger;
  wakeSleepers(ledger);
  wakeParents(ledger);
  wakeAskers(ledger);
  markPoolWaits(ledger);
  setStartApart(ledger);
  joinRepeatedCalls(ledger);
  // The logger's own thread works only because of the calls.
  charge(...split(where(entries, 'logging'), ({ node, isInWork }) => !stacks.method[node] && !isInWork));
  chargeLockWaits(ledger);
  chargeCollections(ledger);
  // A thread is often stopped just after it woke another, so where it waits for a core says little.
  charge(where(entries, 'core'), where(entries, 'runs'));
  chargeSpinning(ledger);
  chargeQueue(ledger);
}
