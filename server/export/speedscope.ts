import type { Unit } from '../contract/format.ts';
import { frameEvents } from './frame-events.ts';
import { withoutNoise } from './numbers.ts';
import type { ShownStacks, ThreadStacks } from './shown-stacks.ts';

const units: Record<Unit, string> = { milliseconds: 'milliseconds', bytes: 'bytes', samples: 'none', count: 'none' };

/** As dotnet-trace names a thread, from which a reader gets the id back. */
const profileName = ({ id, name }: ThreadStacks): string =>
  /^\d+$/.test(id) ? `Thread (${id})${name === `Thread ${id}` ? '' : ` (${name})`}` : name;

function* evented(stacks: ShownStacks, thread: ThreadStacks): Generator<string> {
  yield `"type":"evented","startValue":${withoutNoise(thread.startMs?.[0] ?? 0)},"events":[`;
  let separator = '';
  let endValue = 0;
  for (const { opens, frame, at } of frameEvents(stacks, thread)) {
    endValue = withoutNoise(at);
    yield `${separator}{"type":"${opens ? 'O' : 'C'}","frame":${frame},"at":${endValue}}`;
    separator = ',';
  }
  yield `],"endValue":${endValue}`;
}

function* sampled(stacks: ShownStacks, { node, weight }: ThreadStacks): Generator<string> {
  const total = weight.reduce((sum, each) => sum + each, 0);
  yield `"type":"sampled","startValue":0,"endValue":${withoutNoise(total)},"samples":[`;
  // This form can say that a sample has no frames, so it needs no stand-in.
  for (const [row, leaf] of node.entries()) yield `${row ? ',' : ''}[${leaf ? stacks.framesOf(leaf).join() : ''}]`;
  yield '],"weights":[';
  for (const [row, each] of weight.entries()) yield `${row ? ',' : ''}${withoutNoise(each)}`;
  yield ']';
}

/** The sampled form lists every stack in full, which for deep recursion grows with the square of the depth. */
const deepestSampled = 500;

/** A profile for each thread: evented where the source has times, else sampled. */
export function* speedscope(stacks: ShownStacks, title: string): Generator<string> {
  yield '{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"dotflame",';
  yield `"name":${JSON.stringify(title)},\n"shared":{"frames":[`;
  for (const [frame, fn] of stacks.functions.entries())
    yield `${frame ? ',' : ''}\n${JSON.stringify({ name: stacks.recordedNameOf(fn) })}`;
  yield ']},\n"profiles":[';
  const isEvented = stacks.hasTimes || stacks.meanDepth() > deepestSampled;
  let separator = '';
  for (const thread of stacks.byThread()) {
    yield `${separator}\n{"name":${JSON.stringify(profileName(thread))},"unit":"${units[stacks.profile.metric.unit]}",`;
    yield* (isEvented ? evented : sampled)(stacks, thread);
    yield '}';
    separator = ',';
  }
  yield ']}\n';
}
