import { awaitMetric } from '../../analysis/derive/awaits/follow-awaits.ts';
import { classifyFrames } from '../../analysis/select/methods/roles.ts';
import { sumColumn, sumOf } from '../../analysis/support/sums.ts';
import { memoryOverTime } from '../../analysis/views/overview/memory.ts';
import { vitalsOf } from '../../analysis/views/overview/vitals.ts';
import { durationOf } from '../../analysis/views/threads/duration.ts';
import { mayBeRest } from '../../contract/case-wording.ts';
import { formatBytes } from '../../contract/format.ts';
import type { Query } from '../../contract/query.ts';
import type { Lead, Ledger, Mechanism } from '../../contract/schemas/diagnosis.ts';
import type { Stacks } from '../../contract/schemas/stacks.ts';
import { describeGroup } from '../../contract/stack-wording.ts';
import { Role } from '../../dotnet/frame-roles.ts';
import { SampleType, timeRows, type Dataset } from '../../model/dataset.ts';
import { least } from '../thresholds.ts';
import { formatAmount, linkTo, listMethods, nameOf } from '../words/accounts.ts';
import type { Account } from './accounts.ts';
import { amountOf, groupBy, runningTimeOf, type TimeLedger } from './entry.ts';

type Part = Omit<Ledger['parts'][number], 'query'> & { link: Partial<Query> };

/** A ledger as it is shown, before its links are written. */
export interface Summary extends Pick<Ledger, 'question' | 'label' | 'unit'> {
  parts: Part[];
  unmeasured: (Omit<Lead, 'query'> & { link?: Partial<Query> })[];
}

const mostOwnedParts = 10;

/** The largest parts keep their owners, and the others are one part for each mechanism. */
export function mergeParts(parts: Part[]): Part[] {
  const sorted = parts.filter(({ amount }) => amount > 0).sort((a, b) => b.amount - a.amount);
  const named = new Set(sorted.slice(0, mostOwnedParts).map(({ owner }) => owner));
  return [...groupBy(sorted, ({ mechanism, owner }) => `${mechanism} ${(named.has(owner) && owner) || ''}`).values()]
    .map((some) => {
      const { mechanism, owner, link } = some[0];
      const amount = sumOf(some, (part) => part.amount);
      return named.has(owner)
        ? { mechanism, owner, amount, link }
        : { mechanism, amount, link: { ...link, focus: '', direction: 'bottom-up' as const } };
    })
    .sort((a, b) => b.amount - a.amount);
}

function listUnmeasured(ledger: TimeLedger): Summary['unmeasured'] {
  const { dataset, entries } = ledger;
  const { node, sampleType } = timeRows(dataset);
  const resting = ledger.resting.filter(
    (entry) => entry.state === 'rests' && entry.seenAt && ledger.stacks.method[entry.node],
  );
  const has = (role: number): boolean => classifyFrames(dataset).some((roles) => roles & role);
  const notes: (Summary['unmeasured'][number] | false)[] = [
    !node.length && { text: 'It has no samples: dotflame record takes them.' },
    !!dataset.description.timeLabel && { text: 'This file has only a part of the run, so no cause is named.' },
    node.length > 0 &&
      !dataset.clocks &&
      !!sampleType?.every((type) => type === SampleType.onCpu) && {
        text: 'Waiting is not in it: dotflame record measures that too.',
      },
    has(Role.servesRequests | Role.takesStep) &&
      !dataset.innerAwaits && {
        text: 'Awaiting is not in it: record with --requests.',
        nextCapture: 'requests',
      },
    amountOf(resting) > least.majorShare * amountOf(entries) && {
      text: `${mayBeRest} ${formatAmount(ledger, resting)} of waiting in ${listMethods(ledger, resting)}.`,
      link:
        amountOf(resting.filter(({ isAwait }) => isAwait)) > amountOf(resting) / 2
          ? { metric: awaitMetric.id }
          : { state: 'blocked' },
    },
    !!dataset.clocks && {
      text: 'What has been awaiting since before it began is not in it: dotflame stacks shows that.',
      nextCapture: 'stacks',
    },
  ];
  return [...notes.filter((note) => note !== false), ...listGrowth(dataset)];
}

/** Growth that may be a leak, and that a recording cannot tell from garbage or from warming up. */
function listGrowth(dataset: Dataset): Summary['unmeasured'] {
  const [was, is] = [0, -1].map((at) => memoryOverTime(dataset).at(at)?.ledger);
  if (!was || !is) return [];
  const heap = Math.max(is.alive - was.alive, is.alive + is.garbage + is.free - was.alive - was.garbage - was.free);
  const native =
    is.native - was.native - least.rise.native.perCode * Math.max(0, is.code + is.files - was.code - was.files);
  const leads: (Lead | false)[] = [
    heap >= least.unexplainedBytes && {
      text: `The heap took ${formatBytes(heap)} more: two heap snapshots show whether that stays.`,
      nextCapture: 'heap',
    },
    native >= least.unexplainedBytes &&
      native < least.rise.native.total &&
      durationOf(dataset) < least.longerMs - 1000 && {
        text: `Native memory rose by ${formatBytes(is.native - was.native)}: a longer recording shows whether it goes on.`,
        nextCapture: 'longer',
      },
  ];
  return leads.filter((lead) => lead !== false);
}

export function summarizeTime(ledger: TimeLedger, accounts: Account[]): Summary {
  const { dataset, entries } = ledger;
  const { unit, label, hasStates } = dataset.metrics[0].info;
  const waits = runningTimeOf(entries) < amountOf(entries) / 2;
  return {
    question: unit === 'bytes' ? 'memory' : waits ? 'latency' : 'processor',
    label: hasStates && unit === 'milliseconds' ? 'working or held up' : label.toLowerCase(),
    unit,
    parts: accounts.flatMap((account) =>
      [...groupBy(account.entries, ({ mechanism }) => mechanism)].map(([mechanism, some]) => ({
        mechanism: unit === 'bytes' ? 'alive' : mechanism,
        owner: account.owner || account.family === 'stuck' ? nameOf(account) : undefined,
        amount: amountOf(some),
        link: linkTo(ledger, some, account.owner),
      })),
    ),
    unmeasured: listUnmeasured(ledger),
  };
}

const byWait: Record<Stacks['groups'][number]['state'], Mechanism> = {
  ...{ deadlocked: 'lock', lock: 'lock', task: 'waiting', io: 'dependency', running: 'computing' },
  ...{ native: 'unknown', waiting: 'waiting', sleeping: 'sleeping', idle: 'idle' },
} as Record<Stacks['groups'][number]['state'], Mechanism>;

export function summarizeThreads({ groups, threadCount }: Stacks): Summary {
  const link = { view: 'stacks' };
  const parts = groups.map(({ state, method, wait, threadCount: amount }): Part => ({
    mechanism: byWait[state === 'deadlocked' && wait?.waitsFor.kind === 'task' ? 'task' : state],
    owner: state === 'idle' ? undefined : method,
    amount,
    link,
  }));
  parts.push({ mechanism: 'unknown', amount: threadCount - sumOf(parts, ({ amount }) => amount), link });
  const text = 'This is one moment: dotflame record shows what lasts.';
  return { question: 'progress', label: 'threads', unit: 'count', parts, unmeasured: [{ text }] };
}

/** One moment does not tell a loop without end from ordinary work, but the reader may. */
export function listBusyThreads({ groups }: Stacks): Summary['unmeasured'] {
  const busy = groups.filter(
    ({ state, frames }) => /running|native|io|lock|task/.test(state) && frames.some(({ origin }) => origin === 'user'),
  );
  const text = `At that moment: ${busy.slice(0, least.repeats).map(describeGroup).join('; ')}. dotflame stacks shows all threads.`;
  return busy.length ? [{ text, link: { view: 'stacks' } }] : [];
}

export function summarizeCounters(dataset: Dataset): Summary {
  const { cpu, gc } = vitalsOf(dataset);
  const [used, paused] = [cpu, gc].map((series) =>
    series ? (durationOf(dataset) * sumColumn(series.values)) / series.values.length / 100 : 0,
  );
  const link = { view: 'runtime' };
  const parts: Part[] = [
    { mechanism: 'collecting', amount: paused, link },
    { mechanism: 'computing', amount: Math.max(0, used - paused), link },
    { mechanism: cpu ? 'idle' : 'unknown', amount: durationOf(dataset) - Math.max(used, paused), link },
  ];
  const text = 'Counters show a symptom, and not its cause: for that, record the program.';
  return { question: 'processor', label: 'of all processors', unit: 'milliseconds', parts, unmeasured: [{ text }] };
}
