import { sumOf } from '../../analysis/support/sums.ts';
import { plural } from '../../contract/format.ts';
import type { Stacks } from '../../contract/schemas/stacks.ts';
import { describeChain, describeCycle, nameThread, waitLabels } from '../../contract/stack-wording.ts';
import type { Claim } from '../claim.ts';
import { least } from '../thresholds.ts';

const oneMoment = 'This is one moment: take the stacks again to see whether it lasts.';

/** What the stacks of one moment show, each with the threads or calls that it holds up. Only a deadlock is certain to last. */
export function findHangs({ deadlocks, groups, awaiting, threadCount }: Stacks): Claim[] {
  const claim = (kind: Claim['kind'], amount: number, title: string, advice = oneMoment): Claim => ({
    kind,
    title,
    advice,
    isUncertain: kind !== 'deadlock',
    isAside: kind === 'pending-work',
    link: { view: 'stacks' },
    impact: {
      amount,
      unit: 'count',
      share: amount / (kind === 'pending-work' ? sumOf(awaiting, ({ count }) => count) : threadCount),
    },
  });
  return [
    ...deadlocks.map((cycle) =>
      claim(
        'deadlock',
        cycle.length,
        `Deadlock of ${plural(cycle.length, 'thread')}, in ${[...new Set(cycle.map(({ method }) => method))].join(' and ')}`,
        `${describeCycle(cycle).join('; ')}. Take these locks in one order everywhere.`,
      ),
    ),
    ...groups
      .filter(({ waiterCount, state }) => waiterCount >= least.waiters.lock && state !== 'deadlocked')
      .map(({ waiterCount, threads, state, method = 'no managed method' }) =>
        claim(
          'lock',
          waiterCount,
          `${plural(waiterCount, 'thread')} wait for a lock that ${nameThread(threads[0])} holds, which is ${waitLabels[state]} in ${method}`,
        ),
      ),
    ...groups
      .filter((group) => group.state === 'task' && group.threadCount >= least.waiters.task)
      .map((group) =>
        claim(
          'sync-over-async',
          group.threadCount,
          `${plural(group.threadCount, 'thread')} are blocked on a task in ${group.method}`,
        ),
      ),
    ...awaiting
      .filter(({ count, hasUserCode }) => hasUserCode && count >= least.waiters.await)
      .map((chain) => claim('pending-work', chain.count, `Pending: ${describeChain(chain)}`)),
  ];
}
