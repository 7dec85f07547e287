import { sumOf } from '../../analysis/support/sums.ts';
import { formatCount, plural } from '../../contract/format.ts';
import type { Hang, Stacks, Step, WaitKind } from '../../contract/schemas/stacks.ts';
import {
  countParties,
  describeChain,
  describeCrash,
  describeFailure,
  describeHang,
  describeSteps,
  isInferred,
} from '../../contract/stack-wording.ts';
import type { Claim } from '../claim.ts';
import { groupBy } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';
import { advice } from '../words/advice.ts';

const oneMoment = 'This is one moment: take the stacks again to see whether it lasts.';
const starved = 'No pool thread is free, and without one no timer fires and no await resumes.';
const ownersOnly = 'Its message is under Stacks in the page, for its owner alone.';
const ended = 'The host does not start it again, so its work is not done.';
const unobserved = 'If that work was meant to go on, it has ended without a word.';
const link = { view: 'stacks' };

/** The first that a cycle has says how to break it. */
const remedies: [WaitKind, string][] = [
  ['context', 'Await the task instead of blocking the thread that must resume it.'],
  [
    'staticConstructor',
    'Wait for no task or thread in a static constructor: load the value later, as a Lazy<Task<T>> does.',
  ],
  ['callback', 'Dispose of the registration outside the lock, or call Unregister, which does not wait.'],
  ['fullChannel', 'Let the reader write with TryWrite, or to an unbounded channel.'],
];

/** What a request can await for ever, since neither a timer nor a peer ends it. */
const unanswered: [awaited: RegExp, { title: string; advice: string }][] = [
  [
    /\bsemaphore/i,
    { title: ', of which no holder was found', advice: 'Unless it is a signal, some path skips its Release. ' },
  ],
  [
    /connection of HttpClient/,
    {
      title: ', and none is free',
      advice: 'A response that is neither read nor disposed of keeps its connection, up to MaxConnectionsPerServer. ',
    },
  ],
  [
    /\bTaskCompletionSource\b|^Task(<|$)/,
    {
      title: ', on which no method was found to work',
      advice: 'Unless it is a long poll, some path never completes it, or answers come too slowly. ',
    },
  ],
];

export const mayNeverEnd = ({ title }: Pick<Claim, 'title'>): boolean =>
  unanswered.some(([, each]) => title.endsWith(each.title));

const hostPhases = { start: 'The host has not started', stop: 'The host is stopping' };
export const holdsUpHost = ({ title }: Pick<Claim, 'title'>): boolean =>
  Object.values(hostPhases).some((phase) => title.startsWith(phase));

function remedyFor({ steps }: Hang): string {
  if (steps.every(({ waitsFor }) => waitsFor.type === 'LazyHelper'))
    return 'These are the locks of Lazy values: let no factory need a value whose own factory needs it.';
  const locks = steps.filter(({ waitsFor: { kind } }) => kind !== 'task' && kind !== 'thread').length;
  return (
    remedies.find(([kind]) => steps.some(({ waitsFor }) => waitsFor.kind === kind))?.[1] ??
    ['No work may wait for its own end.', 'Release it before waiting for work that needs it.'].at(locks) ??
    'Take these locks in one order everywhere.'
  );
}

function kindOfWait({ who: { thread }, waitsFor: { kind } }: Step): Claim['kind'] {
  if (thread) return kind === 'task' ? 'sync-over-async' : kind === 'fullChannel' ? 'blocking-call' : 'lock';
  return kind === 'semaphore' ? 'async-lock' : 'pending-work';
}

/** A finding leads to the line of a wait or an exception, and in a dump to its source. */
function lineOf(
  { file, line, sourceKey }: Pick<Step['who'], 'file' | 'line' | 'sourceKey'> = {},
  metric = 'threads',
): Pick<Claim, 'file' | 'line' | 'sourceLink'> {
  return { file, line, sourceLink: sourceKey ? { view: 'source', selected: sourceKey, metric } : undefined };
}

/** What the stacks of one moment show, each with the threads or calls that it holds up. Only a deadlock is certain to last. */
export function findHangs(stacks: Stacks): Claim[] {
  const { crash, failures, hangs, groups, awaiting, threadCount, callCount, isPoolHeldUp } = stacks;
  const hasMessage = crash?.exceptions.some(({ type }) => !/^(StackOverflow|OutOfMemory)Exception$/.test(type));
  const pending = awaiting.filter(
    ({ hasUserCode, state, blockedThreads }) =>
      hasUserCode && state === 'pending' && blockedThreads < least.waiters.task,
  );
  const onTasks = groups.filter(({ state, isHeldUp }) => state === 'task' && !isHeldUp);
  const claim = (kind: Claim['kind'], { threads = 0, calls = 0 }, title: string, remedy = oneMoment): Claim => ({
    ...{ kind, title, advice: remedy, link, isUncertain: true, nextCapture: 'stacks' },
    impact: {
      amount: threads + calls,
      unit: 'count',
      share: (threads + calls) / (threadCount + callCount || 1),
    },
  });
  function claimHang(hang: Hang): Claim {
    const { isDeadlock, steps, behind, total, totalBehind } = hang;
    const places = [...new Set(behind.flatMap(({ who }) => who.method ?? []))];
    const consequences = behind.slice(0, 1).map((step) => ({
      kind: kindOfWait(step),
      title: `Behind it: ${countParties(totalBehind)}, in ${places.slice(0, 3).join(', ')}${places.length > 3 ? ` and ${formatCount(places.length - 3)} more` : ''}`,
      link,
    }));
    // A queue's cause is what its holder does.
    const first = [...(isDeadlock ? [] : [steps[0].holder]), ...steps.map(({ who }) => who)].find((who) => who?.file);
    const place = lineOf(first, first?.thread ? 'threads' : 'pending');
    if (!isDeadlock)
      return {
        ...claim(
          kindOfWait(steps[0]),
          total,
          describeHang(hang),
          `${describeSteps(hang).slice(0, 3).join('; ')}. ${oneMoment}`,
        ),
        ...place,
        consequences,
      };
    const methods = [...new Set(steps.flatMap(({ who }) => who.method ?? []))].join(' and ');
    return {
      ...claim(
        'deadlock',
        total,
        `${describeHang(hang)}, in ${methods}`,
        `${[...new Set(describeSteps(hang))].join('. ')}. ${remedyFor(hang)}`,
      ),
      ...{ isUncertain: isInferred(hang), keepsRank: true, consequences, ...place },
      ...(!isInferred(hang) && { nextCapture: undefined }),
    };
  }
  return [
    ...(crash
      ? [
          {
            ...claim(
              'crash',
              { threads: threadCount, calls: callCount },
              describeCrash(crash),
              hasMessage ? ownersOnly : '',
            ),
            isUncertain: false,
            nextCapture: undefined,
            ...lineOf(crash.exceptions.findLast((each) => each.file)),
          },
        ]
      : []),
    ...hangs
      .filter(
        ({ isDeadlock, total }) =>
          isDeadlock || total.threads >= least.waiters.lock || total.calls >= least.waiters.await,
      )
      .map(claimHang),
    ...[...groupBy(onTasks, ({ method }) => method)].flatMap(([method, alike]) => {
      const threads = sumOf(alike, (group) => group.threadCount);
      const title = `${plural(threads, 'thread')} are blocked on a task in ${method}`;
      const remedy = isPoolHeldUp ? `${starved} ${advice.awaitIt} ${oneMoment}` : oneMoment;
      return threads < least.waiters.task
        ? []
        : { ...claim('sync-over-async', { threads }, title, remedy), ...lineOf(alike.find(({ file }) => file)) };
    }),
    ...[
      ...groupBy(pending, ({ method, line, awaits, holdsUp }) => `${method} ${line} ${awaits} ${holdsUp}`).values(),
    ].flatMap((alike) => {
      const chain = { ...alike[0], count: sumOf(alike, ({ count }) => count) };
      const suspicion = chain.isRequest ? unanswered.find(([awaited]) => awaited.test(chain.awaits))?.[1] : undefined;
      if (!chain.holdsUp && chain.count < (suspicion ? least.waiters.request : least.waiters.await)) return [];
      return {
        ...claim(
          'pending-work',
          { calls: chain.count },
          `${chain.holdsUp ? hostPhases[chain.holdsUp] : 'Pending'}: ${describeChain(chain)}${suspicion?.title ?? ''}`,
          `${suspicion?.advice ?? ''}${oneMoment}`,
        ),
        ...lineOf(chain, 'pending'),
        isAside: !chain.holdsUp,
      };
    }),
    ...failures.map((failure) => ({
      ...claim('failed-task', { calls: failure.count }, describeFailure(failure), failure.service ? ended : unobserved),
      ...{ isUncertain: !failure.service, isAside: !failure.service, nextCapture: undefined },
      ...lineOf(failure),
    })),
  ];
}
