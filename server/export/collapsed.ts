import { carryingRounder } from './numbers.ts';
import type { ShownStacks } from './shown-stacks.ts';

/** The format has no escapes: a semicolon separates frames, a line break separates stacks, and `#` or `//` starts a comment. */
const asFrame = (name: string): string =>
  name
    .replaceAll(';', ':')
    .replace(/[\p{Cc}\u2028\u2029]/gu, ' ')
    .replace(/^\s*(?=#|\/\/)/, '_');

/** A line for each stack, over all threads. Other tools read only whole counts, so time is in microseconds. */
export function* collapsed(stacks: ShownStacks): Generator<string> {
  const names = stacks.functions.map((fn) => asFrame(stacks.recordedNameOf(fn)));
  const toCount = carryingRounder(stacks.profile.metric.unit === 'milliseconds' ? 1000 : 1);
  for (const [node, weight] of stacks.merged()) {
    const count = toCount(weight);
    const frames = stacks.framesOf(node).map((frame) => names[frame]);
    if (count > 0) yield `${frames.join(';')} ${count}\n`;
  }
}
