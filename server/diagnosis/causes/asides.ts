import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { sumOf } from '../../analysis/support/sums.ts';
import { findFailures } from '../../analysis/views/requests/failures.ts';
import { measureRoutes } from '../../analysis/views/requests/route-table.ts';
import { countStatusCodes } from '../../analysis/views/requests/status-codes.ts';
import { formatCount, formatShare, shareOf } from '../../contract/format.ts';
import { findMetric, type Dataset } from '../../model/dataset.ts';
import type { Claim } from '../claim.ts';
import { runningTimeOf, sumBy, where, type TimeLedger } from '../ledgers/entry.ts';
import { least } from '../thresholds.ts';

export function findFailingRoutes(dataset: Dataset): Claim[] {
  const { functions, tree } = dataset;
  const { measured } = measureRoutes(dataset, null);
  const all = sumOf(measured, ({ latencies }) => latencies.count);
  return measured
    .filter(({ latencies: { errors, count } }) => errors >= Math.max(least.repeats, least.failingShare * count))
    .map(({ requests, latencies: { name, errors, count } }) => {
      const codes = countStatusCodes(dataset, requests).flatMap(({ code }) => (code >= 500 ? code : []));
      const failures = findFailures(dataset, { requests }).filter((each) => each.count >= least.majorShare * errors);
      const reasons = failures.map(
        ({ exception, fn, count: some }) =>
          `, ${some < errors ? `${formatCount(some)} of them ` : ''}by ${exception}${fn ? ` from ${methodsOf(dataset).labelOf(fn)}` : ''}`,
      );
      const isFirst = (node: number): boolean => functions.name[tree.fn[node]] === failures[0]?.exception;
      const metric = findMetric(dataset, 'exceptions')?.rows.node.some(isFirst) ? 'exceptions' : 'rethrows';
      return {
        kind: 'errors',
        title: `${formatCount(errors)} of the ${formatCount(count)} requests of ${name} fail${codes.length ? ` with ${codes.join(' or ')}` : ''}${reasons.join('')}`,
        link: { view: 'requests', request: name },
        subject: failures.at(0)?.fn,
        sourceLink: { metric, request: name },
        impact: { amount: errors, unit: 'count', share: errors / all },
      };
    });
}

const tooManyRequests = 429;

/** That is no error, but a service whose queue is full shows nothing else. */
export function findRefusingRoutes(dataset: Dataset): Claim[] {
  const { measured } = measureRoutes(dataset, null);
  const all = sumOf(measured, ({ latencies }) => latencies.count);
  return measured.flatMap(({ requests, latencies: { name, count } }) => {
    const refused = countStatusCodes(dataset, requests).find(({ code }) => code === tooManyRequests)?.count ?? 0;
    if (refused < Math.max(least.repeats, least.majorShare * count)) return [];
    return {
      kind: 'errors',
      title: `${formatCount(refused)} of the ${formatCount(count)} requests of ${name} are refused with ${tooManyRequests}`,
      advice: 'Unless a rate limit is meant to do that, the work behind it is too slow or has stopped.',
      isUncertain: true,
      link: { view: 'requests', request: name },
      impact: { amount: refused, unit: 'count', share: refused / all },
    };
  });
}

export function findDebugBuild({ dataset: { description, functions }, entries, stacks }: TimeLedger): Claim[] {
  const running = description.debugModules?.length ? where(entries, 'runs') : [];
  const [name, amount = 0] =
    sumBy(running, ({ node }) => functions.module[stacks.method[node]]).find(([module]) =>
      description.debugModules?.includes(module),
    ) ?? [];
  const share = shareOf(amount, runningTimeOf(entries));
  if (share < least.minorShare) return [];
  const title = `${name} is a Debug build, and with the framework code that it calls takes ${formatShare(share)} of the running time`;
  const advice = 'The JIT does not optimise it, so record a Release build before you tune.';
  return [
    {
      kind: 'debug-build',
      title,
      advice,
      link: { justMyCode: true, group: 'assembly' },
      impact: { amount, unit: description.timeUnit, share },
    },
  ];
}
