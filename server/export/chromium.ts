import type { Unit } from '../contract/format.ts';
import { frameEvents } from './frame-events.ts';
import type { ShownStacks } from './shown-stacks.ts';

/** The format knows only microseconds, so other units are drawn as time. */
const scales: Record<Unit, { microseconds: number; legend: string }> = {
  milliseconds: { microseconds: 1000, legend: '' },
  samples: { microseconds: 1000, legend: ', and 1 ms stands for one sample' },
  count: { microseconds: 1000, legend: ', and 1 ms stands for one event' },
  bytes: { microseconds: 1, legend: ', and 1 µs stands for one byte' },
};

/** What a reader must know when the time axis is not the recording's. */
export const layoutNote = ({ hasTimes, profile }: ShownStacks): string | undefined =>
  hasTimes
    ? undefined
    : `Not a timeline: each thread's stacks lie side by side from 0${scales[profile.metric.unit].legend}.`;

const metadata = (name: string, args: object, tid = 0): string => JSON.stringify({ ph: 'M', name, pid: 0, tid, args });

/** Trace Event JSON. As in dotnet-trace's, `sampleEvent` says that a span is not one call. */
export function* chromium(stacks: ShownStacks, title: string): Generator<string> {
  const { microseconds } = scales[stacks.profile.metric.unit];
  const names = stacks.functions.map((fn) => JSON.stringify(stacks.recordedNameOf(fn)));
  const layout = layoutNote(stacks);
  yield `{"otherData":${JSON.stringify({ exporter: 'dotflame', title, layout })},"displayTimeUnit":"ms",\n`;
  yield `"traceEvents":[\n${metadata('process_labels', { labels: layout ? `${title}. ${layout}` : title })}`;

  // Viewers want numbers, so a thread with another kind of id gets one that no recorded id reaches.
  let spareTid = 1e9;
  for (const thread of stacks.byThread()) {
    const tid = /^(0|[1-9]\d{0,8})$/.test(thread.id) ? Number(thread.id) : spareTid++;
    yield `,\n${metadata('thread_name', { name: thread.name }, tid)}`;
    for (const { opens, frame, at } of frameEvents(stacks, thread)) {
      const ts = Math.round(at * microseconds * 1000) / 1000;
      yield `,\n{"name":${names[frame]},"cat":"sampleEvent","ph":"${opens ? 'B' : 'E'}","ts":${ts},"pid":0,"tid":${tid},"sf":${frame + 1}}`;
    }
  }
  yield '],\n"stackFrames":{';
  for (const [frame, name] of names.entries()) yield `${frame ? ',' : ''}\n"${frame + 1}":{"name":${name}}`;
  yield '}}\n';
}
