import { sumOf } from '../analysis/support/sums.ts';
import { formatMs } from '../contract/format.ts';
import { parseQuery } from '../contract/query.ts';
import { parseRequestKey } from '../contract/request-keys.ts';
import type { CaseFile, CaseFinding, Step } from '../contract/schemas/case.ts';
import { whoOf, type Seen } from './case.ts';
import { findStanding, movedIn } from './standstill.ts';
import { least } from './thresholds.ts';

type Check = NonNullable<CaseFile['check']>;

const routesIn = (steps: Step[]): NonNullable<Step['routes']> => steps.flatMap(({ routes = [] }) => routes);
const mentions = ({ title }: Pick<CaseFinding, 'title'>, name: string): boolean =>
  [' ', ',', ';', ')'].some((end) => ` ${title} `.includes(` ${name}${end}`));

/** Those that a finding or its effects lead to or name. */
const routesOf = (finding: CaseFinding, steps: Step[]): string[] =>
  [finding, ...finding.consequences].flatMap((each) => [
    ...[parseRequestKey(parseQuery(new URLSearchParams(each.query), () => {}).request).route].filter(Boolean),
    ...routesIn(steps).flatMap(({ name }) => (mentions(each, name) ? name : [])),
  ]);

/** Why the lack of a finding may not be the fix's doing. */
function findDoubt(earlier: CaseFile, named: string[], findings: CaseFinding[], seen: Seen[]): string | undefined {
  const [cause, steps] = [earlier.findings[0], seen.map(({ step }) => step)];
  if (earlier.steps[0]?.fired) return 'it came and went, and only its absence over a long time shows that';
  const taken = (all: Step[]): number => all.filter(({ file }) => file).length;
  if (taken(steps) < taken(earlier.steps)) return 'not every step could be repeated';
  const served = (all: Step[], route: string): number =>
    sumOf(routesIn(all), ({ name, count }) => (!route || name === route ? count : 0));
  // A cause that names no route may be any route's.
  const usual = routesIn(earlier.steps).flatMap(({ name, count }) => (count >= least.routeRequests ? name : []));
  const spared = (named.length ? named : ['', ...usual]).find(
    (route) => served(steps, route) < least.sameLoad * served(earlier.steps, route),
  );
  if (spared !== undefined) return `${spared || 'it'} got far fewer requests`;
  if (findings.some(({ kind, isUncertain }) => kind === cause.kind && !isUncertain))
    return 'another method now has one of its kind';
  // A method drops out of the findings long before its time is gone.
  const { parts = [] } = seen.find(({ step }) => step.file === cause.snapshot) ?? {};
  const leftMs = sumOf(parts, ({ owner, amount }) => (owner && owner === cause.method ? amount : 0));
  if (cause.kind === 'dominant-method' && leftMs >= least.fixLeaves * cause.impact.amount)
    return `${cause.method} still takes ${formatMs(leftMs)}, against ${formatMs(cause.impact.amount)}`;
  const standing = findStanding(seen).find(({ method }) => mentions(cause, method));
  if (standing && cause.impact.unit === 'count') return `${standing.method} still does not move`;
  if (cause.kind === 'failed-task' && ![...movedIn(seen)].some((method) => mentions(cause, method)))
    return 'that method was not seen to run';
}

/** Whether the first cause of an earlier case is still there, after the same steps. */
export function checkFix(earlier: CaseFile, findings: CaseFinding[], seen: Seen[]): Check {
  const [cause, steps] = [earlier.findings[0], seen.map(({ step }) => step)];
  const named = routesOf(cause, earlier.steps);
  const [was, is] = [earlier.steps, steps].map(
    (all) => routesIn(all).findLast(({ name }) => name === named[0] && cause.impact.unit === 'milliseconds')?.meanMs,
  );
  const latency = was && is ? ` A request of ${named[0]} took ${formatMs(was)}, and now takes ${formatMs(is)}.` : '';
  const says = (outcome: Check['outcome'], text: string): Check => ({
    outcome,
    text: `${text}. It was: ${cause.title}.${latency}`,
  });
  const isSame = (each: CaseFinding): boolean =>
    whoOf(each) === whoOf(cause) ||
    (each.kind === cause.kind && routesOf(each, steps).some((route) => named.includes(route)));
  if (findings.some(isSame)) return says('remains', 'The cause is still there');
  const isNoFaster = was && is && is > (1 - least.fixGain) * was;
  const doubt = findDoubt(earlier, named, findings, seen) ?? (isNoFaster && 'its route is hardly any faster');
  if (doubt) return says('unclear', `It is unclear whether the cause is gone, since ${doubt}`);
  // A route whose clients all hung was in no recording.
  const isKnown = routesIn(earlier.steps).length > 0 && (named.length > 0 || cause.impact.unit !== 'count');
  return says('gone', `The cause is gone${isKnown ? '' : ', if the program did the same work'}`);
}
