import { isOfHeap } from '../../contract/metric-labels.ts';
import { fileNameOf } from '../../contract/place.ts';
import { defaultQuery, formatQuery } from '../../contract/query.ts';
import type { Finding } from '../../contract/schemas/insights.ts';
import type { Dataset } from '../../model/dataset.ts';
import { usableMetrics } from '../select/filters/metric.ts';
import { findHangs } from '../hangs/findings.ts';
import { findLeaks } from '../views/heap/leaks.ts';
import { findMainLine, findSource } from '../views/lines/method-lines.ts';
import { methodsOf } from '../select/methods/methods.ts';
import { memoize } from '../support/memo.ts';
import { gatherEvidence, type Ranked } from './evidence.ts';
import { asyncLockQueue, pendingRequests, slowAwait } from './rules/awaiting-requests.ts';
import { blockingCalls } from './rules/blocking-calls.ts';
import { contendedLock } from './rules/contended-lock.ts';
import { costlyLogging } from './rules/costly-logging.ts';
import { debugBuild } from './rules/debug-build.ts';
import { dominantMethod } from './rules/dominant-method.ts';
import { exceptionStorm } from './rules/exception-storm.ts';
import { gcPressure } from './rules/gc-pressure.ts';
import { heapGrowth } from './rules/heap-growth.ts';
import { jitDominates } from './rules/jit.ts';
import { poolStarvation } from './rules/pool-starvation.ts';
import { nativeThreads, tooFewCores } from './rules/processor.ts';
import { rareSlowPath } from './rules/rare-slow-path.ts';
import { rebuiltCode } from './rules/rebuilt-code.ts';
import { repeatedCalls, slowDependency } from './rules/slow-calls.ts';
import { slowFinalizer } from './rules/slow-finalizer.ts';
import { spinning } from './rules/spinning.ts';
import { stuckThreads } from './rules/stuck-threads.ts';
import { syncOverAsync } from './rules/sync-over-async.ts';
import { unknownTime } from './rules/unknown-time.ts';

const rules = [
  slowDependency,
  repeatedCalls,
  asyncLockQueue,
  slowAwait,
  rareSlowPath,
  pendingRequests,
  syncOverAsync,
  contendedLock,
  blockingCalls,
  stuckThreads,
  poolStarvation,
  rebuiltCode,
  costlyLogging,
  slowFinalizer,
  exceptionStorm,
  gcPressure,
  heapGrowth,
  spinning,
  dominantMethod,
  unknownTime,
  nativeThreads,
  tooFewCores,
  jitDominates,
  debugBuild,
];

/** These say only where the time is, which another finding about the same method says too. */
const vagueKinds: Finding['kind'][] = ['dominant-method', 'unknown-time', 'stuck'];

function addsNothing(finding: Ranked, all: Ranked[]): boolean {
  const isClearer = (other: Ranked): boolean =>
    other.subject === finding.subject &&
    !vagueKinds.includes(other.kind) &&
    (!other.isUncertain || !!finding.isUncertain);
  return vagueKinds.includes(finding.kind) && !!finding.subject && all.some(isClearer);
}

const comesLast = ({ isUncertain, keepsRank }: Ranked): boolean => !!isUncertain && !keepsRank;

/** The line of the blamed method that has most of what the finding measures. */
function placeOf(dataset: Dataset, { subject, link }: Ranked, measured: boolean): Partial<Finding> {
  const source = subject ? findSource(dataset, subject) : undefined;
  if (!subject || !source) return {};
  const methods = methodsOf(dataset);
  const { metric = defaultQuery.metric, state = defaultQuery.state, request = '' } = link;
  const query = { ...defaultQuery, metric, state, request, measured };
  return {
    file: fileNameOf(dataset.sourceFiles?.[source.file].path ?? ''),
    line: findMainLine(dataset, query, source),
    sourceQuery: formatQuery({
      ...query,
      process: dataset.processChoice?.chosen,
      view: 'source',
      selected: methods.keyOf(subject),
    }),
  };
}

function applyRules(dataset: Dataset): Finding[] {
  // A part of the time says nothing of what matters in the whole.
  if (dataset.description.timeLabel) return [];
  const evidence = gatherEvidence(dataset);
  const { query, runtime } = evidence;
  const found = rules.flatMap((rule) => rule(evidence) ?? []);
  // The clearer finding takes the rank of the one that it replaces.
  const rankOf = (finding: Ranked): number =>
    Math.max(
      ...found.filter((other) => other === finding || addsNothing(other, [finding])).map(({ severity }) => severity),
    );
  return found
    .filter((finding) => !addsNothing(finding, found))
    .sort((a, b) => Number(comesLast(a)) - Number(comesLast(b)) || rankOf(b) - rankOf(a))
    .map((finding) => ({ ...finding, place: placeOf(dataset, finding, query.measured) }))
    .map(({ kind, title, advice = '', link, isUncertain = false, place }) => ({
      kind,
      title: query.measured ? `In the measured iterations: ${title}` : title,
      advice,
      query: formatQuery({
        ...link,
        process: dataset.processChoice?.chosen,
        measured: query.measured,
        range: link.view === 'runtime' && query.measured ? [runtime.startMs, runtime.endMs] : null,
      }),
      isUncertain,
      ...place,
    }));
}

/** The causes that the dataset gives evidence of: by severity, and most uncertain ones last. docs/analysis.md lists the rules. */
export const collectFindings = memoize((dataset: Dataset): Finding[] => [
  // In a trace that was made for its heap, the one collection and its pause are the recorder's own doing.
  ...(isOfHeap(usableMetrics(dataset).at(0)?.info) ? [] : dataset.stacks ? findHangs(dataset) : applyRules(dataset)),
  ...(dataset.heap ? findLeaks(dataset, undefined, defaultQuery).map(({ finding }) => finding) : []),
]);
