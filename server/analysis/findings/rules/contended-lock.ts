import { formatMs, formatShare } from '../../../contract/format.ts';
import { defaultQuery, type Query } from '../../../contract/query.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { findMetric } from '../../../model/dataset.ts';
import { Context } from '../../derive/states/stack-context.ts';
import { scopedTotals } from '../../views/tables/hotspots.ts';
import { blameRows, chargeToUserCode, findCulprit, type Culprit } from '../blame.ts';
import { filterWith, servesWork, weighWait, type Evidence, type Rule } from '../evidence.ts';
import { rankWait } from '../routes.ts';
import { findStuckThreads } from './stuck-threads.ts';
import { callsDirectly } from './sync-over-async.ts';

function findByFrames(evidence: Evidence): Culprit | undefined {
  if (!(evidence.presentRoles & Role.takesLock)) return undefined;
  const { contexts, rows } = evidence;
  // A semaphore also tells a consumer that there is work, so a wait on one counts only where it holds up a request.
  const isLock = (row: number): boolean =>
    !(contexts[rows.node[row]] & Context.mayWaitForWork) || servesWork(evidence, row);
  const stuck = findStuckThreads(evidence);
  return blameRows(
    evidence,
    evidence.blockedRows.filter(
      (row) => callsDirectly(evidence, row, Role.takesLock) && isLock(row) && !stuck.has(rows.thread[row]),
    ),
  );
}

/** One long wait is a parked thread, not a queue. */
function findByEvents(evidence: Evidence): Culprit | undefined {
  if (!findMetric(evidence.dataset, 'contention')) return undefined;
  const events = filterWith(evidence, { metric: 'contention' });
  const waiter = findCulprit(events, chargeToUserCode(events));
  return waiter && scopedTotals(events, defaultQuery).inclusiveCount[waiter.fn] >= 5 ? waiter : undefined;
}

export const contendedLock: Rule = (evidence) => {
  const sources: [find: (evidence: Evidence) => Culprit | undefined, link: Partial<Query>][] = [
    [findByEvents, { metric: 'contention' }],
    [findByFrames, { state: 'blocked' }],
  ];
  for (const [find, link] of sources) {
    const waiter = find(evidence);
    const share = waiter && weighWait(evidence, waiter.value);
    if (!waiter || !share) continue;
    return {
      kind: 'lock',
      title: `Contended lock: ${waiter.label} waits ${formatMs(waiter.value)} to enter it, ${formatShare(share)} of the time spent there or working`,
      advice: 'Hold the lock for less time, split it, or use a concurrent collection.',
      subject: waiter.fn,
      link: { ...link, focus: waiter.key },
      severity: rankWait(evidence, waiter.value, share),
    };
  }
  return undefined;
};
