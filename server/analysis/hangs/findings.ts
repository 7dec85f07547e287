import { plural } from '../../contract/format.ts';
import { defaultQuery, formatQuery } from '../../contract/query.ts';
import type { Finding } from '../../contract/schemas/insights.ts';
import { describeChain, describeCycle, nameThread, waitLabels } from '../../contract/stack-wording.ts';
import type { Dataset } from '../../model/dataset.ts';
import { summarizeStacks } from '../views/stacks/stacks.ts';

const least = { waiters: 3, blockedOnTasks: 4, pendingCalls: 10 };
const mostOfKind = 3;
const oneMoment = 'This is one moment: take the stacks again to see whether it lasts.';

/** What the stacks of one moment show. Only a deadlock is certain to last. */
export function findHangs(dataset: Dataset): Finding[] {
  const { deadlocks, groups, awaiting } = summarizeStacks(dataset, defaultQuery);
  const finding = (kind: Finding['kind'], title: string, advice: string): Finding => ({
    kind,
    title,
    advice,
    isUncertain: kind !== 'deadlock',
    query: formatQuery({ view: 'stacks' }),
  });
  return [
    deadlocks.map((cycle) =>
      finding(
        'deadlock',
        `Deadlock of ${plural(cycle.length, 'thread')}, in ${[...new Set(cycle.map(({ method }) => method))].join(' and ')}`,
        `${describeCycle(cycle).join('; ')}. Take these locks in one order everywhere.`,
      ),
    ),
    groups
      .filter(({ waiterCount, state }) => waiterCount >= least.waiters && state !== 'deadlocked')
      .map(({ waiterCount, threads, state, method }) =>
        finding(
          'lock',
          `${plural(waiterCount, 'thread')} wait for a lock that ${nameThread(threads[0])} holds, which is ${waitLabels[state]} in ${method ?? 'no managed method'}`,
          oneMoment,
        ),
      ),
    groups
      .filter(({ state, threadCount }) => state === 'task' && threadCount >= least.blockedOnTasks)
      .map(({ threadCount, method }) =>
        finding(
          'sync-over-async',
          `${plural(threadCount, 'thread')} are blocked on a task in ${method}`,
          `Await the task instead. ${oneMoment}`,
        ),
      ),
    awaiting
      .filter(({ count, hasUserCode }) => hasUserCode && count >= least.pendingCalls)
      .map((chain) => finding('pending-work', `Pending: ${describeChain(chain)}`, oneMoment)),
  ].flatMap((ofKind) => ofKind.slice(0, mostOfKind));
}
