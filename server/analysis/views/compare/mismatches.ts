import { formatMs } from '../../../contract/format.ts';
import { notice, type Notice } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { MetricInfo } from '../../../contract/schemas/basics.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { isBiased, isExact } from '../../../model/sampler.ts';
import { cpuMetric, runQueueMetric } from '../../derive/clocks/apply-clocks.ts';
import { noSuchMethod } from '../../select/filters/stacks/plan.ts';
import { durationOf } from '../threads/duration.ts';
import { resolveShared, threadsForSide, type Matching } from './matching.ts';

/** Reasons why two datasets' values cannot be compared as they are. */
export function findMismatches(before: Dataset, after: Dataset): Notice[] {
  const [was, is] = [before.description, after.description];
  if (was.timeUnit !== is.timeUnit) {
    const message = `One side counts ${was.timeUnit} and the other ${is.timeUnit}, so only their shares can be compared.`;
    return [notice('units-differ', message, { before: was.timeUnit, after: is.timeUnit })];
  }
  if ((was.payloadType === 'tracing') === (is.payloadType === 'tracing')) return [];
  const message =
    'One side was traced and the other sampled, and tracing inflates small methods: record both the same way.';
  return [notice('kinds-differ', message)];
}

/** The two kinds of sampler split the same time differently between methods. Counted events are alike under both. */
export function findSamplerMismatch(datasets: Dataset[], { id, hasStates }: MetricInfo): Notice[] {
  const isSampled = hasStates || [cpuMetric.id, runQueueMetric.id].includes(id);
  if (!isSampled || !datasets.some(isBiased) || !datasets.some(isExact)) return [];
  const message =
    "The runtime's sampler, which is biased, recorded one side and an exact sampler the other, so changes by method may be false: record both the same way.";
  return [notice('samplers-differ', message)];
}

/** Threads are matched by name, and many can have one name. */
export function findThreadMismatch(matching: Matching, side: number, query: Query): Notice[] {
  const [chosen, matched] = [query.thread.length, threadsForSide(matching, side, query.thread).length];
  if (matched <= chosen) return [];
  const message = `The base has ${matched} threads with the names of the ${chosen} chosen, and all of them count: choose every thread of a name.`;
  return [notice('more-threads', message, { chosen, matched })];
}

export function findLengthMismatch(before: Dataset, after: Dataset): Notice[] {
  const [beforeMs, afterMs] = [durationOf(before), durationOf(after)];
  if (!Math.min(beforeMs, afterMs) || Math.max(beforeMs, afterMs) <= 2 * Math.min(beforeMs, afterMs)) return [];
  const message = `The recordings differ in length, ${formatMs(beforeMs)} against ${formatMs(afterMs)}: keep Absolute if both did the same work, and choose Shares if both sampled the same load for different times.`;
  return [notice('lengths-differ', message, { beforeMs, afterMs })];
}

/** A run that loses its clocks shows other figures than on its own page, which must not pass unsaid. */
export function findClocksSetAside({ datasets }: Matching, given: Dataset[], afterCount: number): Notice[] {
  const run = given.findIndex((dataset, index) => dataset.withoutClocks && !datasets[index].withoutClocks);
  if (run < 0) return [];
  const side = run < afterCount ? 'later' : 'earlier';
  const message = `Only the ${side} side has measured thread states, so this comparison infers them for both, and its own page differs. Record both sides with dotflame to compare measured ones.`;
  return [notice('states-inferred', message, { measuredSide: side })];
}

/** A key says nothing to a reader, and only another side knows its name. */
export const nameMissingMethods = (matching: Matching, notices: Notice[]): Notice[] =>
  notices.map((each) => {
    const [fn] = each.code === 'no-method' ? resolveShared(matching, String(each.values.method)) : [];
    return fn === undefined ? each : noSuchMethod(matching.methods.labelOf(fn));
  });
