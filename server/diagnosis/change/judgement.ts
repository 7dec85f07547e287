import { compareRuns, type Comparison } from '../../analysis/views/compare/comparison.ts';
import type { Runs } from '../../analysis/views/compare/runs.ts';
import { findSlowerRoutes } from '../../analysis/views/compare/slower-routes.ts';
import { measureWaitingGrowth } from '../../analysis/views/compare/waiting-growth.ts';
import { formatMs } from '../../contract/format.ts';
import { isOfHeap } from '../../contract/metric-labels.ts';
import { defaultQuery, formatQuery, type Query } from '../../contract/query.ts';
import type { Judgement } from '../../contract/schemas/comparison.ts';
import { findMemoryCauses } from '../causes/leaks.ts';
import { rank } from '../rank.ts';
import { changes } from '../thresholds.ts';
import { compareFindings } from './findings.ts';
import { weighMemory } from './memory.ts';
import { weighTime, type Weighed } from './time.ts';
import { writeSentence } from './words.ts';

const mostRoutes = 3;

/** Shares always add up to the same, so they cannot be judged. */
const compareAmounts = (runs: Runs, query: Query): Comparison =>
  compareRuns(runs, { ...query, scale: query.scale === 'shares' ? defaultQuery.scale : query.scale });

/** A rare route can become much slower and hardly show in the mean of all requests. */
function weighWithRoutes(runs: Runs, query: Query, comparison: Comparison): Weighed {
  const whole = weighTime(comparison);
  if (!['same', 'slower'].includes(whole.outcome) || query.request || comparison.scale !== 'per-request') return whole;
  const growthOf = ({ outcome, change: { before, after, machine } }: Weighed): number =>
    outcome === 'slower' ? (after - before - machine) / before : 0;
  for (const { name } of findSlowerRoutes(runs, query, 100 * changes.routeShare)?.slice(0, mostRoutes) ?? []) {
    const route = weighTime(compareAmounts(runs, { ...query, request: name }));
    if (growthOf(route) <= (1 + changes.routeShare) * growthOf(whole)) continue;
    const causes = route.causes.map((cause) => ({
      ...cause,
      query: cause.query && `${cause.query}&${formatQuery({ request: name })}`,
    }));
    return { ...route, causes, change: { ...route.change, label: `for ${name}, ${route.change.label}` } };
  }
  return whole;
}

function describeWallClock(comparison: Comparison): string | undefined {
  const { duration, blocked } = measureWaitingGrowth(comparison, Infinity);
  const phrases = Object.entries({ Duration: duration, 'Blocked time of all threads': blocked }).flatMap(
    ([label, change]) =>
      change && change.before + change.after > 0
        ? `${label}: ${formatMs(change.before)} → ${formatMs(change.after)}.`
        : [],
  );
  return phrases.join(' ') || undefined;
}

/** The one answer to "did it change, and why?", for the page, `diff`, the exports and assistants. */
export function judgeChange(runs: Runs, query: Query): Judgement {
  const comparison = compareAmounts(runs, query);
  const isOfMemory = isOfHeap(comparison.metric) && comparison.matching.datasets.every(({ heap }) => heap);
  const weighed = isOfMemory ? weighMemory(comparison) : weighWithRoutes(runs, query, comparison);
  const [[after], [before]] = [runs.after, runs.before];
  const findings = isOfMemory
    ? rank(after, findMemoryCauses(after, before, query)).map((finding) => ({ change: 'new' as const, ...finding }))
    : compareFindings(runs, weighed.causes);
  const { outcome, ...details } = weighed;
  return {
    outcome,
    sentence: writeSentence(weighed),
    ...details,
    findings,
    wallClock: isOfMemory ? undefined : describeWallClock(comparison),
  };
}
