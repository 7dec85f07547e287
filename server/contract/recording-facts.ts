import { describeBuild } from './builds.ts';
import { formatMs, plural } from './format.ts';
import type { Summary } from './schemas/summary.ts';

const kinds: Record<string, string | undefined> = {
  heap: 'heap snapshot',
  dump: 'dump',
  counters: 'dotnet-counters',
  stacks: 'stacks at one moment',
};

const formatNames: Record<string, string | undefined> = { dtp: 'dotTrace', etl: 'ETW', reporter: 'dotTrace report of' };

/** What a snapshot is, in a few short phrases. */
export function describeRecording({ description, threadCount, stateSource }: Summary): string[] {
  const { program, runtime, format, payloadType, durationMs, mergedCount, sampler, mark } = description;
  const kind = kinds[format === 'dump' ? format : payloadType] ?? `${formatNames[format] ?? format} ${payloadType}`;
  return [
    [program, describeBuild(description)].filter(Boolean).join(' '),
    mark && `triggered at ${formatMs(mark.atMs)}: ${mark.cause}`,
    runtime,
    kind,
    sampler && (sampler === 'runtime' ? 'runtime sampler (biased)' : `${sampler} sampler`),
    mergedCount && `${mergedCount} snapshots merged`,
    durationMs && formatMs(durationMs),
    threadCount && plural(threadCount, 'thread'),
    stateSource && `states ${stateSource}`,
  ].filter((fact): fact is string => !!fact);
}
