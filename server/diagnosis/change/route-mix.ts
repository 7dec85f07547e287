import { sumOf } from '../../analysis/support/sums.ts';
import type { Run } from '../../analysis/views/compare/runs.ts';
import { mixOf } from '../../analysis/views/compare/work.ts';
import { routesOf } from '../../analysis/views/requests/routes.ts';
import { shareOf } from '../../contract/format.ts';
import { amountOf, groupBy, type Entry, type TimeLedger } from '../ledgers/entry.ts';

/** The least share that each route has in any run. Their sum is how much of the traffic is alike. */
export function commonMix(runs: Run[]): Map<string, number> {
  const mixes = runs.map(mixOf);
  return new Map([...mixes[0].keys()].map((name) => [name, Math.min(...mixes.map((mix) => mix.get(name) ?? 0))]));
}

/**
 * What an entry counts for if the run had served the common mix of routes. Otherwise a cheap route that became faster,
 * and so was asked more often, would make all others look faster too.
 */
export function weighByMix(
  run: Run,
  common: Map<string, number>,
  { entries, stacks }: TimeLedger,
): (entry: Entry) => number {
  const [{ all, routeOf }, mix] = [routesOf(run.dataset), mixOf(run)];
  const alike = sumOf([...common.values()], (share) => share);
  const weights = all.map(({ name }) => shareOf((common.get(name) ?? 0) / alike, mix.get(name) ?? 0));
  const known = entries.filter(({ request }) => routeOf[request] >= 0);
  const meanOf = (some: Entry[]): number =>
    some.length
      ? shareOf(
          sumOf(some, ({ amount, request }) => amount * weights[routeOf[request]]),
          amountOf(some),
        )
      : 1;
  // Between slices a sample has no request, so it goes by the other samples of its method.
  const byMethod = new Map(
    [...groupBy(known, ({ node }) => stacks.method[node])].map(([fn, some]) => [fn, meanOf(some)]),
  );
  return ({ request, node }) => weights[routeOf[request]] ?? byMethod.get(stacks.method[node]) ?? 1;
}
