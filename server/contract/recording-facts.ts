import { formatMs, plural } from './format.ts';
import type { Summary } from './schemas/summary.ts';

/** What a snapshot is, in a few short phrases. */
export function describeRecording({ description, threadCount, stateSource }: Summary): string[] {
  const { program, runtime, format, payloadType, durationMs } = description;
  const kind = payloadType === 'heap' ? 'heap snapshot' : `${format === 'dtp' ? 'dotTrace' : format} ${payloadType}`;
  return [
    program,
    runtime,
    kind,
    durationMs && formatMs(durationMs),
    threadCount && plural(threadCount, 'thread'),
    stateSource && `states ${stateSource}`,
  ].filter((fact): fact is string => !!fact);
}
