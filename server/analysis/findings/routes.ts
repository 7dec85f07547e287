import { shareOf } from '../../contract/format.ts';
import type { Dataset } from '../../model/dataset.ts';
import { findPoolQueue } from '../views/overview/pool-queue.ts';
import { measureRoutes, type MeasuredRoute } from '../views/requests/route-table.ts';
import { firstInOrder } from '../support/first-in-order.ts';
import { memoize } from '../support/memo.ts';
import { sumOf } from '../support/sums.ts';
import type { Evidence, Ranked, Rule } from './evidence.ts';

/** What a rule found in one route. */
export interface RouteFinding extends Omit<Ranked, 'severity' | 'link'> {
  /** The part of the route's latency that it explains. */
  explainsMs: number;
  link?: Ranked['link'];
}

const mostRoutes = 50;
const mostFindingsOfRule = 3;

/** The routes in which clients spent the most time. */
export const busiestRoutes = (dataset: Dataset): MeasuredRoute[] =>
  firstInOrder(measureRoutes(dataset, null).measured, mostRoutes, (a, b) => b.latencies.total - a.latencies.total);

/**
 * Clients also wait while their request queues for a thread. A stream or a long poll is open all the time and would dwarf
 * everything else, so its route is left out.
 */
const sumClientWaits = memoize(
  (dataset: Dataset): number =>
    (findPoolQueue(dataset)?.waitedMs ?? 0) +
    sumOf(busiestRoutes(dataset), ({ latencies: { count, total } }) => (count ? total : 0)),
);

const rankByClientWaits = (dataset: Dataset, explainsMs: number): number =>
  0.4 + Math.min(1, shareOf(explainsMs, sumClientWaits(dataset)));

export const wasPoolStarved = (dataset: Dataset): boolean =>
  !!findPoolQueue(dataset) ||
  !!dataset.runtime?.threadPool.some(({ reason }) => reason === 'Starvation' || reason === 'CooperativeBlocking');

/**
 * The severity of a thread's wait, whose `share` is of itself and all work. Clients can wait far longer than threads do,
 * so it ranks no higher than a route that explains as much. In a starved pool, though, it holds up other requests too.
 */
export function rankWait({ dataset }: Evidence, waitMs: number, share: number): number {
  const isAmongRoutes = !!dataset.spans && sumClientWaits(dataset) > 0 && !wasPoolStarved(dataset);
  return Math.min(0.3 + share, isAmongRoutes ? rankByClientWaits(dataset, waitMs) : Infinity);
}

/** Makes a rule that looks at each route by itself. Its findings rank by their share of all clients' waiting. */
export const forEachRoute =
  (examine: (evidence: Evidence, route: MeasuredRoute) => RouteFinding | undefined): Rule =>
  (evidence) => {
    if (!evidence.dataset.spans) return undefined;
    return busiestRoutes(evidence.dataset)
      .flatMap((route): Ranked[] => {
        const found = examine(evidence, route);
        if (!found) return [];
        const { explainsMs, link = { view: 'requests', request: route.route.name }, ...finding } = found;
        return [{ ...finding, link, severity: rankByClientWaits(evidence.dataset, explainsMs) }];
      })
      .sort((a, b) => b.severity - a.severity)
      .slice(0, mostFindingsOfRule);
  };

export const inMethod = ({ running }: Evidence, word: string, fn: number): string =>
  fn ? ` ${word} ${running.methods.labelOf(fn)}` : '';
