import type { MetricInfo } from '../../contract/schemas/basics.ts';
import { toMetricId } from '../text/stack-builder.ts';

const millisecondsIn = new Map(
  Object.entries({ nanoseconds: 1e-6, microseconds: 1e-3, milliseconds: 1, seconds: 1e3 }),
);

/** What dotflame, Pyroscope's and Datadog's agents and Go call the usual metrics. */
const usual: [pattern: RegExp, unit: MetricInfo['unit'], alias: string, label: string][] = [
  [/^cpu([_-]time)?$/, 'milliseconds', 'cpu', 'Processor time'],
  [/^wall([_-]time)?$/, 'milliseconds', 'wall', 'Wall time'],
  [/^alloc[_-](size|space)$/, 'bytes', 'allocations', 'Allocated bytes'],
  [/^(lock[_-]time|delay)$/, 'milliseconds', 'contention', 'Time waited'],
  [/^exceptions?$/, 'count', 'exceptions', 'Exceptions'],
];

export interface SampleType {
  info: MetricInfo;
  scale: number;
}

export function describeSampleType(type: string, givenUnit: string, others: SampleType[]): SampleType {
  const scale = millisecondsIn.get(givenUnit);
  const unit = scale ? 'milliseconds' : givenUnit === 'bytes' ? 'bytes' : 'count';
  const [, , alias, label] = usual.find((each) => each[0].test(type) && each[1] === unit) ?? [];
  const id = toMetricId(
    type,
    others.map(({ info }) => info.id),
  );
  const plainLabel = unit === 'count' && givenUnit && givenUnit !== unit ? `${type} (${givenUnit})` : type;
  return { info: { id, alias, label: label ?? plainLabel, unit, counts: 'none', pprofType: type }, scale: scale ?? 1 };
}
